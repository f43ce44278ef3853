"""Keep `events` in step with the events folder, a part for each file, parsing each file once."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from throughball.errors import InputError, ThroughballError
from throughball.features.events.sources import EventSource, find_event_sources
from throughball.plumbing.files import write_atomically
from throughball.season_folder import SeasonFolder
from throughball.tables.event_schemas import EVENTS
from throughball.tables.store import Store, fingerprint

VERSION = 1
Digests = dict[str, str]
"""A hash of each period's events, by `<match>/<period>`."""


@dataclass
class Refresh:
    files: int = 0
    changed: bool = False
    problems: list[str] = field(default_factory=list)


def is_stale(season: SeasonFolder) -> bool:
    try:
        last = _last_refresh(season)
        return bool(last["stamp"] != _stamp(season)) if last else _has_files(season)
    except ThroughballError:
        return True


def problems(season: SeasonFolder) -> list[str]:
    """Those that the last refresh met."""
    return list(_last_refresh(season).get("problems", []))


def _has_files(season: SeasonFolder) -> bool:
    return season.has_events() or any(find_event_sources(season.events_folder, season.settings.providers))


def _stamp(season: SeasonFolder) -> str:
    """Of the sources as they are now, and of the parts."""
    sources = find_event_sources(season.events_folder, season.settings.providers)
    files = [
        (s.key, s.provider, s.match_id, [p.exists() and season.hash_of(p) for p in s.files.values()]) for s in sources
    ]
    return fingerprint(
        VERSION, files, {key: season.store.fingerprint(EVENTS, key) for key in season.store.keys(EVENTS)}
    )


def _refresh_note(season: SeasonFolder) -> Path:
    return season.state / "parsed" / f"refresh-{season.preset}.json"


def _last_refresh(season: SeasonFolder) -> dict[str, Any]:
    return dict(json.loads(note.read_bytes())) if (note := _refresh_note(season)).exists() else {}


def refresh(season: SeasonFolder) -> Refresh:
    store, result, kept = season.store, Refresh(), set()
    for source, stamp, repeats in _plan(season, result.problems):
        kept.add(source.key)
        if store.fingerprint(EVENTS, source.key) != fingerprint(stamp, repeats):
            rows = _parsed(season).read(EVENTS, source.key)
            rows = rows.filter(pc.invert(pc.is_in(_period_names(rows), pa.array(repeats, pa.string()))))
            store.write(EVENTS, source.key, rows, fingerprint(stamp, repeats))
            result.changed = True
    for key in store.keys(EVENTS) - kept:
        store.retire([EVENTS], key)
        result.changed = True
    result.files = len(kept)
    note: dict[str, object] = {"stamp": None, "problems": result.problems}
    with suppress(InputError):  # a file that can't even be hashed keeps the events stale
        note["stamp"] = _stamp(season)
    write_atomically(_refresh_note(season), json.dumps(note).encode())
    return result


def _plan(season: SeasonFolder, problems: list[str]) -> Iterator[tuple[EventSource, str, list[str]]]:
    """Each usable source, its fingerprint, and the periods in it that an earlier file already has."""
    owners: dict[str, tuple[Path, str]] = {}
    keys: dict[str, Path] = {}
    for source in find_event_sources(season.events_folder, season.settings.providers):
        try:
            if keys.setdefault(source.key.casefold(), source.path) != source.path:
                raise InputError(f"{source.path} and {keys[source.key.casefold()]} have the same key; rename one")
            stamp = fingerprint(
                VERSION, source.provider, source.match_id, [*map(season.hash_of, source.files.values())]
            )
            digests = _digests(season, source, stamp)
            repeats = [name for name in digests if name in owners]
            if differing := [name for name in repeats if owners[name][1] != digests[name]]:
                match, _, period = differing[0].rpartition("/")
                raise InputError(
                    f"{source.path}: period {period} of match {match} is also in {owners[differing[0]][0]}, "
                    "with other events; remove one of them"
                )
        except InputError as error:
            problems.append(str(error))
            continue
        owners = {name: (source.path, digest) for name, digest in digests.items()} | owners
        yield source, stamp, repeats


def _parsed(season: SeasonFolder) -> Store:
    return Store(season.state / "parsed")


def _digests(season: SeasonFolder, source: EventSource, stamp: str) -> Digests:
    note = season.state / "parsed" / f"{stamp}.json"
    if not (note.exists() and _parsed(season).fingerprint(EVENTS, source.key) == stamp):
        rows = source.read()
        _parsed(season).write(EVENTS, source.key, rows, stamp)
        timed = pa.table({"name": _period_names(rows), "time": rows["period_s"]})
        groups = timed.group_by("name", use_threads=False).aggregate([("time", "list")]).to_pydict()
        write_atomically(
            note, json.dumps(dict(zip(groups["name"], map(fingerprint, groups["time_list"]), strict=True))).encode()
        )
    digests: Digests = json.loads(note.read_bytes())
    return digests


def _period_names(rows: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(rows["match_id"], rows["period"].cast(pa.string()), "/")
