"""Running steps for one part: make what is out of date, store it, and leave nothing misleading after a failure."""

import time
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from throughball.errors import InputError, OutOfDateError, ThroughballError, UnreadableError, is_machine_fault
from throughball.steps.catalogue import needed_for, steps_of, tables_of
from throughball.steps.decoding import decode
from throughball.steps.part import Part, Tables
from throughball.steps.step import Step
from throughball.steps.video import Video
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.table import Table


class Updated(NamedTuple):
    table: Table
    recomputed: bool


def update(part: Part, wanted: Collection[Table]) -> Iterator[Updated]:
    """Bring the part's `wanted` tables up to date, one after another. What they are made from must already be."""
    with part.season.lock(part.key):
        part.look_again()
        signatures = part.file_signatures() if isinstance(part, Video) else []
        step = None
        try:
            _check_inputs(part, wanted)
            for step in steps_of(type(part)):
                if own := [table for table in step.outputs if table in wanted]:
                    recomputed = _run(step, part, own)
                    yield from (Updated(table, table in recomputed) for table in own)
        except Exception as error:
            is_bad_input = isinstance(error, InputError)
            if is_bad_input or not (isinstance(error, ThroughballError) or is_machine_fault(error)):
                # Whatever is stored for a video that can't be decoded came from an earlier file.
                rows_mislead = not part.keeps_rows_on_failure or (is_bad_input and step is decode)
                if rows_mislead and not isinstance(error, UnreadableError):
                    retire(part)
                if isinstance(part, Video):
                    part.record_failure(failure_message(part.key, error), signatures)
            raise


def failure_message(key: str, error: BaseException) -> str:
    return str(error) if isinstance(error, ThroughballError) else f"{key}: unexpected {error!r}"


def retire(part: Part) -> None:
    """Take all of a part's tables out of readers' sight."""
    for step in steps_of(type(part)):
        step.remove_files(part)
    part.season.store.retire(tables_of(type(part)), part.key)
    part.look_again()


def was_replaced(video: Video) -> bool:
    """Whether some stored table of a video comes from another file than the one that has its key now."""
    hashes = {video.footer(table).get("video_hash") for table in tables_of(Video)}
    return bool((hashes | {video.season.decoded_hash(video.key)}) - {None, video.content_hash()})


def _check_inputs(part: Part, wanted: Collection[Table]) -> None:
    """A table that is asked for alone must not pass for new while it rests on old ones."""
    inputs = needed_for(wanted, part.season) - set(wanted)
    for step in steps_of(type(part)):
        if stale := step.stale_outputs(part, [table for table in step.outputs if table in inputs]):
            why = "its video has changed; " if isinstance(part, Video) and was_replaced(part) else ""
            first = next(table for table in tables_of(type(part)) if table in wanted)
            raise OutOfDateError(f"{part.key}: {why}materialise {', '.join(t.name for t in stale)} before {first.name}")


def _run(step: Step[Any], part: Part, wanted: list[Table]) -> list[Table]:
    """Run a step if any of `wanted` is out of date, and return those that were."""
    store, started = part.season.store, time.monotonic()
    if not (stale := step.stale_outputs(part, wanted)):
        return []
    stamps = step.fingerprints(part, stale)
    video = part if step is decode and isinstance(part, Video) else None
    is_new_file = video is not None and was_replaced(video)
    for table in () if is_new_file else stale:
        if store.retired.fingerprint(table, part.key) == stamps[table]:
            store.restore(table, part.key)
            part.look_again()
    made = _decoded_before(video, {table: stamps[table] for table in step.stale_outputs(part, stale)}) if video else {}
    if missing := [table for table in step.stale_outputs(part, stale) if table not in made]:
        made |= step.function(part, missing)
    if is_new_file:  # all of the old file's tables leave before any of the new one's arrives
        retire(part)
    part.made.update(made)
    # Only now, as what a table depends on can follow from its rows: a synced video depends on its own match alone.
    for table, stamp in step.fingerprints(part, list(made)).items():
        if table in stale or part.stored_fingerprint(table) != stamp:
            part.write(table, made[table], stamp, code=step.code(table), seconds=f"{time.monotonic() - started:.1f}")
    return stale


def _decoded_before(video: Video, stamps: dict[Table, str]) -> Tables:
    """Those of the decoder's tables that the same file already gave, before it was moved or under another name."""
    found: Tables = {}
    for store in (video.season.store, video.season.store.retired):
        for key in store.keys(FRAMES) if len(found) < len(stamps) else ():
            if store.footer(FRAMES, key).get("video_hash") == video.content_hash():
                for table in (table for table in stamps if store.fingerprint(table, key) == stamps[table]):
                    rows = store.read(table, key)
                    found[table] = rows.set_column(
                        rows.column_names.index("video"), "video", pa.repeat(video.key, len(rows))
                    )
    return found
