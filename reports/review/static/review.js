// The review page: the table, and what each key does.

import { Overlay, Timeline, clock } from "./drawing.js";
import { Marks } from "./marks.js";
import { Player } from "./player.js";
import { bindKeys, byId, element, request, saver, showProblem } from "./shared.js";

const LEAD_S = 2;
const LAG_S = 0.7;
const STATES = { pass: "pass", shot: "shot", not_pass: "rejected", annotated: "annotated" };
const RANKS = {
  time: (row) => row.start_s,
  doubt: (row) => row.confidence ?? (row.source === "clock" ? 0 : 2),
  disagreement: (row) =>
    row.source === "clock" ? -100 : row.no_event ? -50 - row.confidence : -Math.abs(row.clock_s == null ? 0 : row.proposal.start_s - row.clock_s),
};

let marks, rows = [], selectedId, pauseAt = Infinity, skipsGaps = true, queue = Promise.resolve();
const lines = new Map();
const player = new Player(draw);
const timeline = new Timeline(seek, draw);
const overlay = new Overlay();
const selected = () => rows.find((row) => row.id === selectedId);

function draw() {
  if (!marks) return;
  const now = player.shown, row = selected();
  if (now >= pauseAt && Math.abs(player.video.currentTime - now) < 0.3) {
    pauseAt = Infinity;
    player.video.pause();
  }
  byId("clock").textContent = clock(now);
  const isOn = row && row.state !== "not_pass" && now >= row.start_s && now <= (row.end_s ?? row.start_s + 1);
  if (player.isReady) byId("caption").textContent = isOn ? `${kindOf(row) === "shot" ? "Shot" : "Pass"}${row.state === "open" ? "?" : ""}` : "";
  timeline.draw(marks, now, selectedId);
  overlay.draw(marks.video, now, draw);
}

const kindOf = (row) => (["pass", "shot"].includes(row.state) ? row.state : (row.kind ?? "pass"));

function cells(row) {
  const waiting = row.source === "clock" ? "event only" : row.is_replay ? "replay?" : row.in_play === false ? "out of play?" : `${row.kind}?`;
  const gap = row.clock_s == null || (row.source === "clock" && !row.mark) ? null : row.start_s - row.clock_s;
  return [
    clock(row.start_s),
    row.end_s == null ? "" : clock(row.end_s),
    [row.team ?? row.kit, row.player, row.completed === false && "incomplete"].filter(Boolean).join(" · "),
    row.confidence == null ? "" : `${Math.round(row.confidence * 100)}%`,
    gap === null ? (row.no_event ? "none" : "") : `${gap < 0 ? "−" : "+"}${Math.abs(gap).toFixed(1)} s`,
    STATES[row.state] ?? waiting,
  ];
}

// Only the lines that changed are touched, so that a key answers at once in a long table.
function list() {
  const rank = RANKS[byId("order").value], body = byId("rows");
  rows = marks.rows.toSorted((a, b) => rank(a) - rank(b));
  const wanted = rows.map((row) => {
    const line = lines.get(row.id) ?? element("tr"), texts = cells(row);
    lines.set(row.id, line);
    if (line.title !== texts.join("  ")) {
      line.replaceChildren(...texts.map((text) => element("td", text)));
      Object.assign(line, { title: texts.join("  "), className: row.state, onclick: () => visit(row) });
    }
    line.ariaSelected = row.id === selectedId ? "true" : null;
    return line;
  });
  if (wanted.length !== body.children.length || wanted.some((line, i) => line !== body.children[i])) body.replaceChildren(...wanted);
  wanted[rows.findIndex((row) => row.id === selectedId) + 3]?.scrollIntoView({ block: "nearest" });
  wanted[Math.max(rows.findIndex((row) => row.id === selectedId) - 1, 0)]?.scrollIntoView({ block: "nearest" });
  const open = rows.filter((row) => row.state === "open").length;
  const watched = marks.reviewed.reduce((sum, [start, end]) => sum + end - start, 0) / marks.duration_s;
  byId("tally").textContent = marks.scores.length
    ? `${open} of ${rows.length} rows left · ${Math.round(watched * 100)}% reviewed · gaps are ${skipsGaps ? "skipped" : "played"}`
    : "No proposals: `throughball run` has not seen this video as it is now. You can still tag it.";
  draw();
}

function seek(seconds) {
  pauseAt = Infinity;
  player.seek(seconds);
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

const watched = () => [player.watchedFrom, Math.min(player.shown, marks.duration_s)];

function decide(kind) {
  const row = selected(), at = rows.indexOf(row);
  if (!row) return;
  // An event's own time is not a person's: it needs a start from the picture.
  if (kind !== "not_pass" && row.source === "clock" && !row.mark) return showProblem("This event has no detected pass. Find its kick and press S.");
  const later = [...rows.slice(at + 1), ...rows.slice(0, at)];
  marks.decide(row, { kind: kind ?? kindOf(row) }, watched());
  const next = later.find((other) => other.state === "open");
  next ? visit(next, true) : list();
}

async function tag(row, name) {
  const now = await player.settled();
  if (name === "end_s" && now <= row.start_s) return showProblem("A pass ends after it starts.");
  selectedId = marks.decide(row, { kind: row ? kindOf(row) : "pass", [name]: now, origin: "tagged" }) ?? selectedId;
  pauseAt = Infinity;
  list();
}

// Actions run in the order of their keys, though some wait for the video.
const inTurn = (action) => (event) => (queue = queue.then(() => marks && action(event)).catch((error) => showProblem(error.message)));
const edit = (action) => inTurn(() => !saver.stopped && player.isReady && action());

const actions = {
  accept: edit(() => decide()),
  reject: edit(() => decide("not_pass")),
  other: edit(() => selected() && decide(kindOf(selected()) === "shot" ? "pass" : "shot")),
  add: edit(() => tag(null, "start_s")),
  start: edit(() => tag(selected(), "start_s")),
  end: edit(() => selected() && tag(selected(), "end_s")),
  clear: edit(() => selected()?.mark && (marks.decide(selected(), null), list())),
  watched: edit(() => (marks.change(marks.marks, watched(), selectedId), list())),
  undo: edit(() => {
    const id = marks.undo();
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
for (const button of document.querySelectorAll("[data-action]")) button.onclick = (event) => (button.blur(), actions[button.dataset.action](event));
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
  marks = new Marks(video, await request("review", { video }));
  const first = marks.rows.find((row) => row.state === "open");
  selectedId = first?.id;
  list();
  await opening;
  if (first) {
    player.seek(first.start_s - LEAD_S);
    pauseAt = (first.end_s ?? first.start_s + 2) + LAG_S;
  }
}

// Keys that are pressed meanwhile wait for it.
queue = open().catch((error) => showProblem(error.message));
