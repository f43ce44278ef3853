"""The one list of steps. The assets, `detect`, `run`, `status` and the table reference are all built from it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from throughball.season_folder import SeasonFolder
from throughball.steps import (
    ball,
    decoding,
    evaluation,
    exports,
    labelling,
    pitch,
    results,
    summary,
    tracking,
    training,
)
from throughball.steps.part import Part
from throughball.steps.step import Step
from throughball.tables.event_schemas import EVENTS
from throughball.tables.table import Table

_PER_VIDEO = (decoding.decode, *tracking.STEPS, *labelling.STEPS, *pitch.STEPS, *results.STEPS, *exports.STEPS)

STEPS: tuple[Step[Any], ...] = (
    *_PER_VIDEO,
    # A video's row in `videos` waits for all its tables, so that `done` means all of them.
    replace(summary.videos, after=tuple(table for step in _PER_VIDEO for table in step.outputs)),
    *training.STEPS,
    *evaluation.STEPS,
    *ball.STEPS,
)
"""Each step comes after those whose outputs it reads."""
MADE_BY: dict[Table, Step[Any]] = {table: step for step in STEPS for table in step.outputs}
TABLES: dict[str, Table] = {table.name: table for table in (*MADE_BY, EVENTS)}


def steps_of(kind: type[Part]) -> list[Step[Any]]:
    return [step for step in STEPS if issubclass(kind, step.kind)]


def tables_of(kind: type[Part]) -> list[Table]:
    return [table for step in steps_of(kind) for table in step.outputs]


def needed_for(wanted: Iterable[Table], season: SeasonFolder) -> set[Table]:
    """`wanted`, and every table that they are made from."""
    needed = set(wanted)
    for step in reversed(STEPS):
        if needed.intersection(step.outputs):
            needed.update(step.needs(season), (other for other in step.other_inputs if isinstance(other, Table)))
    return needed
