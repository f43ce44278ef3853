// A video's rows. The server works them out, with the code that makes the tables.
// Until it has answered an edit, that edit is shown over its own row and no other.

import { request, saver } from "./shared.js";

const verdict = (decision) => (decision ? { kind: decision.kind, start_s: decision.start_s, end_s: decision.end_s } : null);

export class Rows {
  pending = [];
  history = [];

  constructor(video, { content_hash, duration_s, scores, ...saved }, onChange) {
    Object.assign(this, { video, content_hash, duration_s, scores, saved, onChange });
    this.list();
  }

  list() {
    const rows = new Map(this.saved.rows.map((row) => [row.id, row]));
    for (const { row_id: id, now, shown } of this.pending.filter((edit) => edit.row_id)) {
      const row = rows.get(id) ?? shown;
      if (now) {
        const isRejected = now.kind === "not_pass";
        const needs_start = isRejected && row?.needs_start;
        const kind = isRejected ? row?.kind : now.kind;
        rows.set(id, { ...row, ...now, id, kind, decision: now, state: now.kind, is_result: !isRejected, needs_start });
      } else if (row?.cleared) rows.set(id, { ...row, ...row.cleared, decision: null });
      else rows.delete(id);
    }
    this.all = [...rows.values()].sort((a, b) => a.start_s - b.start_s);
  }

  // Returns the new row's id.
  add(start_s) {
    const name = `${Math.round(start_s * 1000)}a`;
    let id = name;
    for (let n = 2; this.all.some((row) => row.id === id); n++) id = `${name}-${n}`;
    this.edit({ row_id: id, was: null, now: { kind: "pass", start_s, end_s: null }, is_new: true });
    return id;
  }

  // `changes` may give a kind, a start and an end. With null, the decision is cleared.
  decide(row, changes, watched = []) {
    const now = changes && { ...verdict(row), ...changes };
    if (now && now.end_s <= now.start_s) now.end_s = null;
    this.edit({ row_id: row.id, was: verdict(row.decision), now, watched, shown: row });
  }

  watch(watched) {
    this.edit({ watched });
  }

  // Returns the id of the row that was changed.
  undo() {
    const last = this.history.pop();
    if (last) this.send({ row_id: last.row_id, was: last.now, now: last.was, shown: last.shown }, last);
    return last?.row_id;
  }

  edit(edit) {
    this.history.push(edit);
    this.send(edit);
  }

  // Edits go out in order, so by its turn an undo knows what the edit that it undoes found and left.
  send(edit, undone) {
    const { video, content_hash } = this;
    this.pending.push(edit);
    this.list();
    saver.save(async () => {
      const { shown, ...body } = edit, before = this.saved;
      try {
        if (undone && !undone.effect) return this.answered(edit); // that edit was refused
        this.saved = await request("review", { video, content_hash }, { ...body, undo: undone?.effect });
      } catch (error) {
        if (error.isFinal) {
          this.saved = await request("review", { video }).catch(() => before);
          this.answered(edit);
        }
        throw error;
      }
      const decision = before.rows.find((row) => row.id === edit.row_id)?.decision ?? null;
      edit.effect = { decision, watched_before: before.watched, watched_after: this.saved.watched };
      this.answered(edit);
    });
  }

  answered(edit) {
    this.pending = this.pending.filter((other) => other !== edit);
    this.list();
    this.onChange();
  }
}
