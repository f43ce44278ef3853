// The grid of ball patches.

import { bindKeys, byId, element, request, saver, showProblem } from "./shared.js";

const ACROSS = 12;
const NAMES = { ball: "ball", no_ball: "no ball", occluded: "occluded" };
let page = 0, pages = 1, patches = [], at = 0, queue = Promise.resolve();
const history = [], loadedPages = [];

async function open(number) {
  if (number < 0 || (number && number >= pages)) return;
  // A page is kept once it is loaded, as it may hold labels that are still on their way to the server.
  const loaded = (loadedPages[number] ??= await request("patches", { page: number }));
  [page, pages, patches, at] = [number, loaded.pages, loaded.patches, 0];
  byId("tally").textContent = pages
    ? `Page ${page + 1} of ${pages} · ${loaded.unlabelled} patches had no label at the last run, and come first`
    : "No patches yet: put video or images in ball/, and call `throughball run`.";
  show();
}

function show() {
  byId("patches").replaceChildren(
    ...patches.map((patch, index) => {
      const figure = element("figure");
      const caption = element("figcaption", NAMES[patch.label ?? patch.from_files] ?? "–", patch.label ?? "faint");
      figure.append(Object.assign(element("img"), { src: patch.image, alt: patch.patch_id }), caption);
      return Object.assign(figure, { title: patch.patch_id, ariaSelected: index === at ? "true" : null, onclick: () => select(index) });
    }),
  );
  byId("patches").children[at]?.scrollIntoView({ block: "nearest" });
}

function select(index) {
  if (patches[index]) at = index;
  show();
}

function save(patch, label) {
  const edit = { patch_id: patch.patch_id, label, was: patch.label };
  patch.label = label;
  saver.save(() =>
    request("patches", {}, edit).catch((error) => {
      if (error.isFinal) error.message += "; reload the page to see the labels as they are";
      throw error;
    }),
  );
}

// After a page's last patch comes the next page. After the very last, nothing is selected.
async function label(name) {
  if (!patches[at]) return open(page + 1);
  history.push({ page, at, was: patches[at].label });
  save(patches[at], name);
  at += 1;
  show();
  if (at === patches.length) await open(page + 1);
}

async function undo() {
  const last = history.pop();
  if (!last) return;
  await open(last.page);
  save(patches[last.at], last.was);
  select(last.at);
}

// Keys run in order, though some wait for a page.
const inTurn = (action) => () =>
  (queue = queue.then(action).then(() => showProblem("key", ""), (error) => showProblem("key", error.message)));
const as = (name) => inTurn(() => label(name));
const by = (steps) => inTurn(() => select(at + steps));
bindKeys([
  ["ball", { b: as("ball") }],
  ["no ball", { n: as("no_ball") }],
  ["occluded ball", { o: as("occluded") }],
  ["clear", { c: as(null) }],
  ["undo", { z: inTurn(undo) }],
  ["move", { arrowleft: by(-1), arrowright: by(1), arrowup: by(-ACROSS), arrowdown: by(ACROSS) }],
  ["page", { pageup: inTurn(() => open(page - 1)), pagedown: inTurn(() => open(page + 1)) }],
]);
inTurn(() => open(0))();
