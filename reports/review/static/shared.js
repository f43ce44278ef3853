// What both pages need: requests, saving in order, and the keys. Users' text only ever goes into textContent.

export const byId = (id) => document.getElementById(id);

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export const url = (name, query = {}) => `api/${name}?${new URLSearchParams(query)}`;

export async function request(name, query, body) {
  const response = await fetch(url(name, query), body && { method: "PUT", body: JSON.stringify(body) });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { refused: true });
  return response.json();
}

export function showProblem(text) {
  Object.assign(byId("problem"), { textContent: text, hidden: !text });
}

// Saves go out one by one. While the server is away the first keeps trying; after a refusal, editing stops.
export const saver = {
  waiting: [],
  stopped: false,
  async save(send) {
    byId("saved").textContent = "Saving…";
    if (this.waiting.push(send) > 1) return;
    while (this.waiting.length) {
      try {
        await this.waiting[0]();
        this.waiting.shift();
        showProblem("");
      } catch (error) {
        byId("saved").textContent = "Not saved";
        if (error.refused) {
          [this.stopped, this.waiting] = [true, []];
          return showProblem(`Your last edit was not saved: ${error.message}. Reload the page to go on.`);
        }
        showProblem("The server doesn't answer. Start it again and keep this page open: your edits will then be saved.");
        await new Promise((resume) => setTimeout(resume, 1000));
      }
    }
    byId("saved").textContent = "Saved";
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
