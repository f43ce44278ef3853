"""Keep `events` in step with the events folder: a part for each file, and each file parsed once."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from throughball.errors import InputError, ThroughballError
from throughball.features.events.repeats import PeriodOwners, period_digests, without_periods
from throughball.features.events.sources import EventSource, find_event_sources
from throughball.plumbing.files import write_atomically
from throughball.plumbing.notes import read_note, write_note
from throughball.season_folder import SeasonFolder
from throughball.tables.event_schemas import EVENTS
from throughball.tables.store import Store, fingerprint
from throughball.tables.table import note_of

VERSION = 1
"""Raise it when a change to a reader alters the rows."""


def is_stale(season: SeasonFolder) -> bool:
    try:
        if last := read_note(_refresh_note(season)):
            return bool(last["stamp"] != _stamp(season, _sources(season)))
        return season.has_events() or bool(_sources(season))
    except ThroughballError:
        return True


def problems(season: SeasonFolder) -> list[str]:
    """Why files could not be read at the last refresh."""
    return list(read_note(_refresh_note(season)).get("problems", []))


def remarks(season: SeasonFolder) -> list[str]:
    """What the readers had to say at the last refresh about files that they did read, such as odd events."""
    return list(read_note(_refresh_note(season)).get("remarks", []))


def refresh(season: SeasonFolder) -> bool:
    """Bring `events` up to date, and return whether it changed. A file that fails keeps its last good events."""
    with season.lock("/events"):
        season.store.prepare(EVENTS)
        before, sources, owners = _stored(season), _sources(season), PeriodOwners()
        kept: dict[str, EventSource] = {}
        note: dict[str, Any] = {"problems": [], "remarks": []}
        for source in sources:
            if twin := kept.get(source.key.casefold()):
                note["problems"].append(f"{source.path} and {twin.path} have the same key; rename one")
                continue
            try:
                note["remarks"] += _store_events(season, source, owners)
            except InputError as error:
                note["problems"].append(str(error))
                if not _can_stay(season, source, owners):
                    continue
            kept[source.key.casefold()] = source
        for key in season.store.keys(EVENTS) - {source.key for source in kept.values()}:
            season.store.retire([EVENTS], key)
        write_atomically(_refresh_note(season), json.dumps(note | {"stamp": _stamp(season, sources)}).encode())
        return _stored(season) != before


def _store_events(season: SeasonFolder, source: EventSource, owners: PeriodOwners) -> list[str]:
    """Store a source's events, without the periods that earlier ones have. Returns the reader's remarks."""
    hashes = [season.hash_of(path) for path in source.files.values()]
    stamp = fingerprint(VERSION, EVENTS.column_types, source.provider, source.match_id, hashes)
    parsed, note = (
        Store(season.state / "parsed", season.state / "parts-parsed"),
        season.state / "parsed" / f"{stamp}.json",
    )
    known = read_note(note)
    if "digests" not in known or parsed.fingerprint(EVENTS, source.key) != stamp:
        rows = source.read()
        parsed.write(EVENTS, source.key, rows, stamp)
        known = {"digests": period_digests(rows), "remarks": note_of(rows).splitlines()}
        write_note(note, known)
    repeats = owners.add(source.path, known["digests"])
    if season.store.fingerprint(EVENTS, source.key) != fingerprint(stamp, repeats):
        rows = without_periods(parsed.read(EVENTS, source.key), repeats)
        season.store.write(EVENTS, source.key, rows, fingerprint(stamp, repeats))
    return list(known["remarks"])


def _can_stay(season: SeasonFolder, source: EventSource, owners: PeriodOwners) -> bool:
    """Whether a source that has failed has stored events, which no earlier source repeats."""
    if season.store.fingerprint(EVENTS, source.key):
        with suppress(InputError):
            return not owners.add(source.path, period_digests(season.store.read(EVENTS, source.key)))
    return False


def _sources(season: SeasonFolder) -> list[EventSource]:
    return find_event_sources(season.events_folder, season.settings.providers)


def _stored(season: SeasonFolder) -> dict[str, str | None]:
    return {key: season.store.fingerprint(EVENTS, key) for key in season.store.keys(EVENTS)}


def _stamp(season: SeasonFolder, sources: list[EventSource]) -> str:
    """A fingerprint of the sources as they are now, and of the stored parts."""

    def content(path: Path) -> str:
        try:
            return season.hash_of(path)
        except InputError as error:
            return str(error)

    files = [(s.key, s.provider, s.match_id, [*map(content, s.files.values())]) for s in sources]
    return fingerprint(VERSION, EVENTS.column_types, files, _stored(season))


def _refresh_note(season: SeasonFolder) -> Path:
    return season.state / "parsed" / f"refresh-{season.preset}.json"
