"""What people have marked in a video, from all of its annotation files."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from throughball.errors import InputError
from throughball.features.matching import match_times
from throughball.features.spans import Span, within

MarkKind = Literal["pass", "shot", "not_pass", "unsure"]
MAX_MARKS = 50_000
SAME_MOMENT_S = 0.5
"""Two accounts of a kick that lie this close are taken for the same kick, unless something says that they differ."""
_END_SLACK_S = 0.25


@dataclass(frozen=True)
class Mark:
    """A row of an annotation sheet. Only its time and its event id say which kick it is about."""

    where: str
    """Its file and row, for messages."""
    kind: MarkKind
    start_s: float
    end_s: float | None = None
    event_id: str | None = None
    is_restart: bool | None = None
    origin: str = "tagged"
    """Or `accepted`: a proposal that a person confirmed as it was."""
    in_review: bool = False
    """It was typed into the review file."""


class Moment(NamedTuple):
    """A proposal as a decision remembers it. Its id would not do, as another model may start it a little later."""

    kind: str
    start_s: float


@dataclass(frozen=True)
class Decision:
    """What a person said of one row on the review page, and which row that was."""

    id: str | None
    """The row's id, without the video's key. None in a review file of format 1, which names nothing but times."""
    kind: MarkKind
    start_s: float
    end_s: float | None = None
    start_accepted: bool = False
    """The start is the model's, and not one that the person took from the picture."""
    end_accepted: bool = False
    proposal: Moment | None = None
    """None for a pass that was added, and for an event that had no proposal."""
    event_id: str | None = None
    other_proposals: tuple[Moment, ...] = ()
    """The proposals close by that were rows of their own, and so are not this one."""
    other_events: tuple[str, ...] = ()
    """Likewise the events close by, if it had none itself."""


@dataclass(frozen=True)
class Annotations:
    marks: list[Mark] = field(default_factory=list)
    """In time order."""
    reviewed: list[Span] = field(default_factory=list)
    """Stretches in which every open-play pass is marked."""
    unknown_restarts: list[Span] = field(default_factory=list)
    """Where a file that leaves restarts out may have passed one over."""
    decisions: list[Decision] = field(default_factory=list)
    """From the review page. They are applied to what the marks and the model give together."""
    watched: list[Span] = field(default_factory=list)
    """The review page's reviewed stretches, in which every open-play pass has a decision."""

    def starts_s(self) -> NDArray[np.float64]:
        return np.array([mark.start_s for mark in self.marks], float)

    def over(self, weaker: "Annotations") -> "Annotations":
        """Both sets together; where they speak of the same event, moment or stretch, this one wins."""
        ids = {mark.event_id for mark in self.marks if mark.event_id}
        rejected = [(mark.start_s, mark.end_s) for mark in self.marks if mark.kind == "not_pass" and mark.end_s]
        overruled = within(weaker.starts_s(), self.reviewed + rejected)
        overruled[match_times(weaker.starts_s(), self.starts_s(), SAME_MOMENT_S)[0]] = True
        kept = [m for m, gone in zip(weaker.marks, overruled, strict=True) if not gone and m.event_id not in ids]
        return Annotations(
            sorted(self.marks + kept, key=lambda mark: mark.start_s),
            self.reviewed + weaker.reviewed,
            self.unknown_restarts + weaker.unknown_restarts,
            self.decisions + weaker.decisions,
            self.watched + weaker.watched,
        )

    def with_decisions_as_marks(self) -> "Annotations":
        """The same, with the review reduced to a sheet of times. Sync falls back on it if it finds no match."""
        marks = [Mark("the review", decision.kind, decision.start_s, decision.end_s) for decision in self.decisions]
        review = Annotations(sorted(marks, key=lambda mark: mark.start_s), self.watched)
        return review.over(replace(self, decisions=[], watched=[]))


def checked(path: Path, marks: list[Mark], duration_s: float) -> list[Mark]:
    """One file's marks in time order, or an error that names the first wrong row."""
    if len(marks) > MAX_MARKS:
        raise InputError(f"{path}: more than the limit of {MAX_MARKS} rows")
    seen: dict[object, str] = {}
    for mark in marks:
        check_span(mark.where, mark.start_s, mark.end_s, duration_s)
        for key, what in ((mark.event_id, f"event id {mark.event_id}"), ((mark.kind, mark.start_s), "start")):
            if key and seen.setdefault(key, mark.where) != mark.where:
                raise InputError(f"{mark.where}: duplicate {what}, also in {seen[key].rpartition(', ')[2]}")
    return sorted(marks, key=lambda mark: mark.start_s)


def check_span(where: str, start_s: float, end_s: float | None, duration_s: float) -> None:
    """Raises an error that starts with `where` if the times are in the wrong order, or outside the video."""
    if end_s is not None and end_s < start_s:
        raise InputError(f"{where}: it ends at {end_s:g} s, before its start at {start_s:g} s")
    if start_s < 0 or (end_s or start_s) > duration_s + _END_SLACK_S:
        raise InputError(
            f"{where}: {start_s if start_s < 0 else end_s or start_s:g} s is outside the video, "
            f"which ends at {duration_s:.1f} s. Is the file for another video?"
        )


def spans_between(marks: Iterable[Mark], max_gap_s: float) -> list[Span]:
    """From each mark to the end of the next, unless so long a gap may be one that nobody watched."""
    return [
        (first.start_s, second.end_s or second.start_s)
        for first, second in pairwise(marks)
        if 0 <= second.start_s - first.start_s <= max_gap_s
    ]
