// A video's proposals, and the person's marks. Only marks are ever saved.

import { request, saver } from "./shared.js";

const MOVED_S = 0.4;
const SHORTEST_STRETCH_S = 0.2;

export class Marks {
  history = [];

  constructor(video, loaded) {
    Object.assign(this, loaded, { video });
    this.marks.forEach((mark, index) => (mark.id = mark.proposal ?? `own ${index}`));
    this.added = this.marks.length;
    this.list();
  }

  // A row is a proposal, a mark, or a proposal with the mark that decides it.
  list() {
    const rows = new Map(this.proposals.map((proposal, id) => [id, { ...proposal, id, proposal }]));
    for (const mark of this.marks) {
      const { start_s, end_s, id } = mark;
      rows.set(id, { ...rows.get(id), id, start_s, end_s, mark });
    }
    this.rows = [...rows.values()].sort((a, b) => a.start_s - b.start_s);
    for (const row of this.rows) row.state = row.mark?.kind ?? (row.source === "annotated" ? "annotated" : "open");
  }

  // Returns the row's id. Without a `row`, the mark is a new one; without `changes`, it is cleared.
  decide(row, changes, watched) {
    const id = row?.id ?? `own ${this.added++}`;
    const marks = this.marks.filter((mark) => mark.id !== id);
    if (changes) {
      const { start_s, end_s = null, proposal } = row ?? {};
      const mark = { start_s, end_s, origin: "accepted", ...row?.mark, ...changes, id };
      mark.event_id = mark.kind === "not_pass" ? (row.event_id ?? row.mark?.event_id ?? null) : null;
      if (mark.end_s !== null && mark.end_s <= mark.start_s) mark.end_s = null;
      const near = (other, time, reach) => Math.abs(other.start_s - time) < reach;
      if (marks.some((other) => other.kind === mark.kind && near(other, mark.start_s, 0.001))) return null;
      // A proposal that is moved far would come back beside its mark, so it is rejected where it was.
      const left = proposal && proposal.source !== "clock" && !near(mark, proposal.start_s, MOVED_S);
      if (left && !marks.some((other) => near(other, proposal.start_s, 0.001))) {
        marks.push({ kind: "not_pass", start_s: proposal.start_s, end_s: null, origin: "tagged", id: `own ${this.added++}` });
      }
      marks.push(mark);
    }
    this.change(marks, watched, id);
    return id;
  }

  change(marks, watched, id) {
    this.history.push({ marks: this.marks, reviewed: this.reviewed, id });
    this.marks = marks;
    this.list();
    // In a reviewed stretch all other passes are dropped, so it never covers a row that has no mark.
    const unmarked = this.rows.filter((row) => !row.mark).map(extent);
    this.reviewed = without(merged(watched ? [...this.reviewed, watched] : this.reviewed), unmarked);
    this.save();
  }

  // Returns the id of the row that was changed.
  undo() {
    const last = this.history.pop();
    if (last) {
      [this.marks, this.reviewed] = [last.marks, last.reviewed];
      this.list();
      this.save();
    }
    return last?.id;
  }

  save() {
    const { marks, reviewed, content_hash, video } = this;
    saver.save(async () => {
      this.version = (await request("review", { video }, { version: this.version, content_hash, marks, reviewed })).version;
    });
  }
}

const extent = (row) => (row.source === "clock" ? [row.start_s - 1, row.start_s + 2] : [row.start_s - 0.05, row.end_s ?? row.start_s + 2]);

function merged(spans) {
  const joined = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && start <= last[1] + 0.05) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}

function without(spans, holes) {
  const gaps = merged(holes);
  return spans.flatMap(([start, end]) => {
    const inside = gaps.filter(([from, to]) => to > start && from < end);
    const edges = [start, ...inside.flat(), end];
    return [...inside, null].map((_, i) => [edges[2 * i], edges[2 * i + 1]]).filter(([a, b]) => b - a >= SHORTEST_STRETCH_S);
  });
}
