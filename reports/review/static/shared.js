// What both pages need: requests, saving in order, and the keys. Users' text only ever goes into textContent.

export const byId = (id) => document.getElementById(id);

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export const url = (name, query = {}) => `api/${name}?${new URLSearchParams(query)}`;

export const pause = (seconds) => new Promise((resume) => setTimeout(resume, seconds * 1000));

export const RETRY_S = 1;
const FINAL_STATUSES = [409, 413, 422]; // asking again would not help

// An error has `isAnswer` if the server sent it.
export async function request(name, query, body) {
  const response = await fetch(url(name, query), body && { method: "PUT", body: JSON.stringify(body) });
  if (response.ok) return response.json();
  throw Object.assign(new Error(await response.text()), { isAnswer: true, isFinal: FINAL_STATUSES.includes(response.status) });
}

export const serverAnswers = () => fetch("style.css", { method: "HEAD", cache: "no-store" }).then(() => true, () => false);

// Each source has its own line, so that the end of one problem hides no other.
const problems = {};
export function showProblem(source, text) {
  problems[source] = text;
  const lines = Object.values(problems).filter(Boolean);
  Object.assign(byId("problem"), { textContent: lines.join("\n"), hidden: !lines.length });
}

// Saves go out one by one. The first keeps trying until it is saved or finally refused, and the rest wait behind it.
export const saver = {
  waiting: [],
  async save(send) {
    if (this.waiting.push(send) > 1) return;
    const refusals = [];
    byId("saved").textContent = "Saving…";
    showProblem("refused", "");
    while (this.waiting.length) {
      try {
        await this.waiting[0]();
        this.waiting.shift();
      } catch (error) {
        byId("saved").textContent = "Not saved";
        if (error.isFinal) {
          this.waiting.shift();
          refusals.push(`An edit was not saved: ${error.message}.`);
          showProblem("refused", [...new Set(refusals)].join("\n"));
        } else {
          const cause = error.isAnswer ? `${error.message}. Mend that` : "The server doesn't answer. Start it again";
          showProblem("saving", `${cause} and keep this page open: your edits will then be saved.`);
          await pause(RETRY_S);
        }
      }
    }
    showProblem("saving", "");
    byId("saved").textContent = refusals.length ? "Not saved" : "Saved";
  },
};
addEventListener("beforeunload", (event) => saver.waiting.length && event.preventDefault());

const KEY_NAMES = { " ": "Space", arrowleft: "←", arrowright: "→", arrowup: "↑", arrowdown: "↓", pageup: "PgUp", pagedown: "PgDn" };

// Each of `groups` is a caption and its keys' actions. Only moving about repeats when a key is held.
export function bindKeys(groups) {
  const actions = Object.assign({}, ...groups.map(([, keys]) => keys));
  for (const [caption, keys] of groups) {
    const entry = element("span");
    entry.append(...Object.keys(keys).map((key) => element("kbd", KEY_NAMES[key] ?? key.toUpperCase())), caption);
    byId("keys").append(entry);
  }
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!actions[key] || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
    event.preventDefault();
    if (!event.repeat || key.startsWith("arrow")) actions[key](event);
  });
  addEventListener("change", (event) => event.target.blur());
}
