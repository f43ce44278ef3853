// The grid of ball patches.

import { bindKeys, byId, element, request, saver, showProblem } from "./shared.js";

const ACROSS = 12;
const NAMES = { ball: "ball", no_ball: "no ball", occluded: "occluded" };
let page = 0, pages = 1, patches = [], at = 0, history = [];

async function open(number) {
  if (number < 0 || (number && number >= pages)) return;
  const loaded = await request("patches", { page: number });
  [page, pages, patches, at, history] = [number, loaded.pages, loaded.patches, 0, []];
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
  saver.save(() => request("patches", {}, edit));
}

function label(name) {
  if (saver.stopped || !patches[at]) return;
  history.push([at, patches[at].label]);
  save(patches[at], name);
  select(at + 1);
}

function undo() {
  if (saver.stopped || !history.length) return;
  const [index, was] = history.pop();
  save(patches[index], was);
  select(index);
}

const by = (steps) => () => select(at + steps);
bindKeys([
  ["ball", { b: () => label("ball") }],
  ["no ball", { n: () => label("no_ball") }],
  ["occluded ball", { o: () => label("occluded") }],
  ["clear", { c: () => label(null) }],
  ["undo", { z: undo }],
  ["move", { arrowleft: by(-1), arrowright: by(1), arrowup: by(-ACROSS), arrowdown: by(ACROSS) }],
  ["page", { pageup: () => open(page - 1), pagedown: () => open(page + 1) }],
]);
open(0).catch((error) => showProblem(error.message));
