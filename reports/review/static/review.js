// The review page: the table, and what each key does.

import { Overlay, Timeline, clock } from "./drawing.js";
import { Player } from "./player.js";
import { Rows } from "./rows.js";
import { bindKeys, byId, element, request, showProblem } from "./shared.js";

const LEAD_S = 2;
const LAG_S = 0.7;
const STATES = { pass: "pass", shot: "shot", not_pass: "rejected", annotated: "annotated", left_out: "left out" };
const SAME_PICTURE_S = 0.001;
const RANKS = {
  time: (row) => row.start_s,
  doubt: (row) => row.confidence ?? (row.cleared?.needs_start ? 0 : 2),
  disagreement: (row) =>
    row.cleared?.needs_start ? -100 : row.no_event ? -50 - (row.confidence ?? 1) : -Math.abs(row.clock_s == null ? 0 : (row.cleared ?? row).start_s - row.clock_s),
};

let review, rows = [], selectedId, pauseAt = Infinity, skipsGaps = true, queue = Promise.resolve();
const lines = new Map();
const player = new Player(draw);
const timeline = new Timeline((seconds, row) => inTurn(() => point(seconds, row))(), draw);
const overlay = new Overlay();
const selected = () => rows.find((row) => row.id === selectedId);

function draw() {
  if (!review) return;
  const now = player.shown, row = selected();
  if (now >= pauseAt && Math.abs(player.video.currentTime - now) < 0.3) {
    pauseAt = Infinity;
    player.video.pause();
  }
  byId("clock").textContent = clock(now);
  const isOn = row && !["not_pass", "left_out"].includes(row.state) && now >= row.start_s && now <= (row.end_s ?? row.start_s + 1);
  if (player.isReady) byId("caption").textContent = isOn ? `${row.kind === "shot" ? "Shot" : "Pass"}${row.state === "open" ? "?" : ""}` : "";
  timeline.draw(review, now, selectedId);
  overlay.draw(review.video, now, draw);
}

function cells(row) {
  const waiting = row.needs_start ? "event only" : row.is_replay ? "replay?" : row.in_play === false ? "out of play?" : `${row.kind}?`;
  const gap = row.clock_s == null || row.needs_start ? null : row.start_s - row.clock_s;
  const isUncountedRestart = row.is_uncounted_restart && row.state !== "not_pass";
  return [
    clock(row.start_s),
    row.end_s == null ? "" : clock(row.end_s),
    [row.team ?? row.kit, row.player, row.kind === "pass" && row.completed === false && "incomplete"].filter(Boolean).join(" · "),
    row.confidence == null ? "" : `${Math.round(row.confidence * 100)}%`,
    gap === null ? (row.no_event ? "none" : "") : `${gap < 0 ? "−" : "+"}${Math.abs(gap).toFixed(1)} s`,
    isUncountedRestart ? "restart" : (STATES[row.state] ?? waiting),
  ];
}

// Only the lines that changed are touched, so that a key answers at once in a long table.
function list(scrolls = true) {
  const rank = RANKS[byId("order").value], body = byId("rows");
  rows = review.all.toSorted((a, b) => rank(a) - rank(b));
  const wanted = rows.map((row) => {
    const line = lines.get(row.id) ?? element("tr"), texts = cells(row);
    lines.set(row.id, line);
    if (line.title !== texts.join("  ")) {
      line.replaceChildren(...texts.map((text) => element("td", text)));
      Object.assign(line, { title: texts.join("  "), className: row.state, onclick: inTurn(() => visit(rows.find(({ id }) => id === row.id))) });
    }
    line.ariaSelected = row.id === selectedId ? "true" : null;
    return line;
  });
  if (wanted.length !== body.children.length || wanted.some((line, i) => line !== body.children[i])) body.replaceChildren(...wanted);
  const at = rows.findIndex((row) => row.id === selectedId);
  if (scrolls && at >= 0) for (const index of [at + 3, at - 1, at]) wanted[index]?.scrollIntoView({ block: "nearest" });
  const open = rows.filter((row) => row.state === "open").length;
  const watched = review.saved.watched.reduce((sum, [start, end]) => sum + end - start, 0) / review.duration_s;
  byId("tally").textContent = review.saved.has_proposals
    ? `${open} of ${rows.length} rows left · ${Math.round(watched * 100)}% reviewed · gaps are ${skipsGaps ? "skipped" : "played"}`
    : "No proposals: `throughball run` has not seen this video as it is now. You can still tag it.";
  draw();
}

function seek(seconds) {
  pauseAt = Infinity;
  player.seek(seconds);
}

// A click on the timeline selects what it hits, so that the next key acts on what is on screen.
function point(seconds, row) {
  selectedId = row?.id ?? selectedId;
  seek(seconds);
  list();
}

// Plays a row from 2 s before it, and waits after it. With `onward`, play goes on from where it is, if that is near enough.
function visit(row, onward = false) {
  if (!row) return;
  selectedId = row.id;
  const ahead = row.start_s - player.shown;
  if (!(onward && ahead > 0.8 && (ahead < LEAD_S || (!skipsGaps && byId("order").value === "time")))) seek(row.start_s - LEAD_S);
  pauseAt = (row.end_s ?? row.start_s + 2) + LAG_S;
  player.play();
  list();
}

function move(steps) {
  visit(rows[rows.findIndex((row) => row.id === selectedId) + steps]);
}

function played() {
  const span = [player.watchedFrom, Math.min(player.shown, review.duration_s)];
  return span[1] > span[0] ? [span] : [];
}

function check(row, changes) {
  const { kind, start_s } = { ...row, ...changes };
  // An event's own time is not a person's: it needs a start from the picture.
  if (row?.needs_start && kind !== "not_pass" && !("start_s" in changes)) throw new Error("This event has no detected kick. Find it and press S.");
  const isTwin = (other) => other !== row && other.is_result && other.kind === kind && Math.abs(other.start_s - start_s) < SAME_PICTURE_S;
  if (rows.some(isTwin)) throw new Error(`Another ${kind} starts at this picture.`);
}

function decide(row, kind) {
  const at = rows.indexOf(row), later = [...rows.slice(at + 1), ...rows.slice(0, at)];
  check(row, { kind });
  // Where the page shows no proposals, playing on says nothing of them. Only W does.
  review.decide(row, { kind }, review.saved.has_proposals ? played() : []);
  const next = later.find((other) => other.state === "open");
  next ? visit(next, true) : list();
}

async function add() {
  const start_s = await player.settled();
  check(null, { kind: "pass", start_s });
  selectedId = review.add(start_s);
  pauseAt = Infinity;
  list();
}

// Sets the selected row's `start_s` or `end_s` to the picture on screen.
async function tag(name) {
  const now = await player.settled(), row = selected();
  if (name === "end_s" && now <= row.start_s) throw new Error("A pass ends after it starts.");
  check(row, { [name]: now });
  review.decide(row, { [name]: now });
  pauseAt = Infinity;
  list();
}

// Actions run in the order of their keys, though some wait for the video.
function inTurn(action) {
  const run = (event) => review && (showProblem("key", ""), action(event));
  return (event) => (queue = queue.then(() => run(event)).catch((error) => showProblem("key", error.message)));
}

const onRow = (action) => inTurn(() => selected() && action(selected()));

const actions = {
  accept: onRow((row) => decide(row, row.kind)),
  reject: onRow((row) => decide(row, "not_pass")),
  other: onRow((row) => decide(row, row.kind === "shot" ? "pass" : "shot")),
  add: inTurn(add),
  start: inTurn(() => (selected() ? tag("start_s") : add())),
  end: onRow(() => tag("end_s")),
  clear: onRow((row) => row.decision && (review.decide(row, null), list())),
  watched: inTurn(() => review.watch(played())),
  undo: inTurn(() => {
    const id = review.undo();
    list();
    visit(rows.find((row) => row.id === id));
  }),
  play: inTurn(() => player.toggle()),
  back: inTurn((event) => (event.shiftKey ? seek(player.shown - 1) : player.step(-1))),
  forward: inTurn((event) => (event.shiftKey ? seek(player.shown + 1) : player.step(1))),
};

function changeSpeed(steps) {
  const speed = byId("speed");
  speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + steps, 0), speed.length - 1);
  player.video.playbackRate = Number(speed.value);
}

bindKeys([
  ["accept", { a: actions.accept }],
  ["reject", { x: actions.reject }],
  ["shot, or pass", { t: actions.other }],
  ["add a pass", { n: actions.add }],
  ["start, end here", { s: actions.start, e: actions.end }],
  ["undo", { z: actions.undo }],
  ["clear", { c: actions.clear }],
  ["play", { " ": actions.play }],
  ["picture (Shift: 1 s)", { arrowleft: actions.back, arrowright: actions.forward }],
  ["row", { arrowup: inTurn(() => move(-1)), arrowdown: inTurn(() => move(1)) }],
  ["again", { r: inTurn(() => move(0)) }],
  ["speed", { ",": () => changeSpeed(-1), ".": () => changeSpeed(1) }],
  ["zoom", { "-": () => timeline.zoom(1.6), "+": () => timeline.zoom(0.625) }],
  ["overlay", { o: () => ((overlay.isOn = !overlay.isOn), draw()) }],
  ["play gaps", { g: inTurn(() => ((skipsGaps = !skipsGaps), list())) }],
  ["nothing missed so far", { w: actions.watched }],
]);
for (const button of document.querySelectorAll("[data-action]")) {
  button.onclick = (event) => {
    button.blur();
    // The second click of a double click would act on the next row, unseen.
    if (event.detail < 2 || button.hasAttribute("data-repeats")) actions[button.dataset.action](event);
  };
}
byId("speed").onchange = () => changeSpeed(0);
byId("order").onchange = inTurn(() => (list(), visit(rows.find((row) => row.state === "open"))));
byId("videos").onchange = () => (location.search = new URLSearchParams({ video: byId("videos").value }));

async function open() {
  const { season, videos } = await request("videos");
  const video = new URLSearchParams(location.search).get("video") ?? videos[0];
  if (!videos.length) throw new Error("The season has no videos.");
  document.title = `${video} · ${season}`;
  byId("videos").append(...videos.map((key) => new Option(key, key, false, key === video)));
  const opening = player.open({ video });
  review = new Rows(video, await request("review", { video }), () => list(false));
  const first = review.all.find((row) => row.state === "open");
  selectedId = first?.id;
  list();
  await opening;
  if (first) {
    player.seek(first.start_s - LEAD_S);
    pauseAt = (first.end_s ?? first.start_s + 2) + LAG_S;
  }
}

// Keys that are pressed meanwhile wait for it.
queue = open().catch((error) => showProblem("opening", error.message));
