"""Half a minute of a match built by hand, and a person who reviews it as the page would, without a browser."""

import numpy as np

from throughball.features.labels.alignment import align, alignment_table
from throughball.features.labels.annotations import Annotations
from throughball.features.labels.corrections import passes_table, result_rows, shots_table
from throughball.features.labels.edits import Edit, Undo, Verdict, edit_review
from throughball.features.labels.kicks import Findings
from throughball.features.labels.pass_vector import labels_table
from throughball.features.labels.review_file import ReviewFile, read_review
from throughball.features.passes import detected_table
from throughball.reports.review.rows import page_rows
from throughball.settings import VideoFacts
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import PERIODS

DURATION_S = 30.0
PER_FRAME = {"video": "v", "frame": np.arange(150), "time_s": np.arange(150) / 5}
VIDEO_FRAMES = FRAMES.build(**PER_FRAME, until_s=PER_FRAME["time_s"] + 0.2)
HASH = "0" * 64
OFFSET_S = -100


def findings(passes=(), events=None, shots=()):
    """Passes and shots are (start, end). `events` maps ids to video times; an id with r is a restart, with s a shot."""

    def proposed(spans):
        frames = np.array(sorted(spans), float).reshape(-1, 2) * 5
        return detected_table(VIDEO_FRAMES, np.c_[frames, np.full(len(frames), 0.9)], "m").to_pandas()

    events = events or {}
    stretch = {"start_s": 0.0, "end_s": 26.0, "reaches_start": False, "reaches_end": False}
    periods = PERIODS.build(video="v", match_id="7", period=2, offset_s=OFFSET_S, **stretch)
    rows = EVENTS.build(
        event_id=list(events),
        period_s=[time_s - OFFSET_S for time_s in events.values()],
        kind=["shot" if name.startswith("s") else "pass" for name in events],
        is_restart=[name.startswith("r") for name in events],
        player=[f"Player {name}" for name in events],
        **{"match_id": "7", "period": 2, "team_id": "1", "team": "Reds", "completed": True},
    )
    periods = periods if events else PERIODS.empty()
    return Findings("v", proposed(passes), proposed(shots), periods.to_pandas(), rows.to_pandas())


def context(start_s, end_s):
    return {"start_x_px": start_s * 10, "is_replay": None, "kit": "red"}


class Reviewer:
    def __init__(self, folder, found, sheets=None):
        self.file, self.found, self.sheets = folder / "v.review.csv", found, sheets or Annotations()
        self.history = []

    def annotations(self):
        return (read_review(self.file, DURATION_S, HASH) if self.file.exists() else Annotations()).over(self.sheets)

    def results(self):
        kicks = align(self.found, self.annotations())
        return kicks, result_rows(self.found, kicks, context, VideoFacts(), restarts=True)

    def page(self):
        return page_rows(*self.results(), self.found)

    def tables(self):
        """The rows of `passes` and `shots`, by id."""
        rows = self.results()[1]
        both = [{"kind": "pass", "id": row.pop("pass_id"), **row} for row in passes_table(rows).to_pylist()]
        both += [{"kind": "shot", "id": row.pop("shot_id"), **row} for row in shots_table(rows).to_pylist()]
        assert len({row["id"] for row in both}) == len(both)
        return {row["id"].removeprefix("v@"): row for row in sorted(both, key=lambda row: row["start_s"])}

    def summary(self, *columns):
        return [tuple(row[name] for name in columns) for row in self.tables().values()]

    def alignment(self):
        return alignment_table(self.found, align(self.found, self.annotations()))

    def labels(self):
        aligned, found = self.alignment().to_pandas(), self.found
        return labels_table(VIDEO_FRAMES, found.periods, aligned, self.annotations(), found.passes, restarts=True)

    def row(self, start_s, kind="pass"):
        return next(row for row in self.page() if row["start_s"] == start_s and row["kind"] == kind)

    def decide(self, row, watched=(), **changes):
        now = {name: row[name] for name in ("kind", "start_s", "end_s")} | changes
        if now["end_s"] and now["end_s"] <= now["start_s"]:
            now["end_s"] = None
        self._edit(Edit(row["id"], verdict(row["decision"]), Verdict(**now), watched=list(watched)), row["decision"])

    def add(self, start_s, row_id=None):
        self._edit(Edit(row_id or f"{round(start_s * 1000)}a", None, Verdict("pass", start_s), is_new=True), None)

    def clear(self, row):
        self._edit(Edit(row["id"], verdict(row["decision"])), row["decision"])

    def undo(self):
        edit, undo = self.history.pop()
        self.send(Edit(edit.row_id, edit.now, edit.was, undo=undo))

    def send(self, edit):
        review = ReviewFile.read(self.file, DURATION_S, HASH) if self.file.exists() else ReviewFile(self.file, HASH)
        kicks = align(self.found, review.annotations().over(self.sheets))
        if content := edit_review(review, edit, kicks, self.found, has_proposals=bool(len(self.found.passes))):
            self.file.write_bytes(content)

    def _edit(self, edit, decision):
        before = self.annotations().watched
        self.send(edit)
        self.history.append((edit, Undo(decision, before, self.annotations().watched)))


def verdict(decision):
    return decision and Verdict(decision.kind, decision.start_s, decision.end_s)
