"""Keep `events` in step with the events folder: a part for each file, and each file parsed once."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from throughball.errors import InputError, ThroughballError
from throughball.features.events.repeats import PeriodOwners, period_digests, without_periods
from throughball.features.events.sources import EventSource, survey_events
from throughball.features.sync.match_ids import unknown_match
from throughball.features.video.discover import key_of
from throughball.plumbing.files import write_atomically
from throughball.plumbing.notes import read_note, write_note
from throughball.season_folder import SeasonFolder
from throughball.tables.event_schemas import EVENTS
from throughball.tables.store import Store, fingerprint
from throughball.tables.table import note_of

VERSION = 2
"""Raise it when a change to a reader alters the rows."""


def is_stale(season: SeasonFolder) -> bool:
    try:
        if last := read_note(_refresh_note(season)):
            return bool(last["stamp"] != _stamp(season, *_survey(season)))
        return season.has_events() or bool(_survey(season)[0])
    except ThroughballError:
        return True


def problems(season: SeasonFolder) -> list[str]:
    """Why files could not be read at the last refresh."""
    return list(read_note(_refresh_note(season)).get("problems", []))


def remarks(season: SeasonFolder) -> list[str]:
    """A line for each unused file, each odd event that the last refresh left out, and each match without events."""
    unused = [f"{path} is not used: {advice}" for path, advice in _survey(season)[1].items()]
    known = season.match_fingerprints if season.has_events() and season.settings.videos else {}
    unknown = [
        f"video {key!r}: {unknown_match(facts.match, known)}"
        for key, facts in season.settings.videos.items()
        if known and facts.match and facts.match not in known and not facts.periods  # with periods, the video fails
    ]
    return [*unused, *read_note(_refresh_note(season)).get("remarks", []), *unknown]


def refresh(season: SeasonFolder) -> bool:
    """Bring `events` up to date, and return whether it changed. A file that fails keeps its last good events."""
    with season.lock("/events"):
        season.store.prepare(EVENTS)
        before, (sources, unused), owners = season.store.fingerprints(EVENTS), _survey(season), PeriodOwners()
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
                if not _can_stay(season, source.key, source.path, owners):
                    continue
            kept[source.key.casefold()] = source
        unused_by_key = {key_of(path.relative_to(season.events_folder)): path for path in unused}
        for key in sorted(season.store.keys(EVENTS) - {source.key for source in kept.values()}):
            # A file that is emptied or unreadable is no longer recognised, but it hasn't been removed.
            if (path := unused_by_key.get(key)) and _can_stay(season, key, path, owners):
                note["problems"].append(f"{path}: no longer readable as events; its last good events stay")
            else:
                season.store.retire([EVENTS], key)
        write_atomically(_refresh_note(season), json.dumps(note | {"stamp": _stamp(season, sources, unused)}).encode())
        return season.store.fingerprints(EVENTS) != before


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
    return [f"{source.path}: {remark}" for remark in known["remarks"]]


def _can_stay(season: SeasonFolder, key: str, path: Path, owners: PeriodOwners) -> bool:
    """Whether a file that has failed has stored events, which no earlier file repeats."""
    if season.store.fingerprint(EVENTS, key):
        with suppress(InputError):
            return not owners.add(path, period_digests(season.store.read(EVENTS, key)))
    return False


def _survey(season: SeasonFolder) -> tuple[list[EventSource], dict[Path, str]]:
    return survey_events(season.events_folder, season.settings.providers)


def _stamp(season: SeasonFolder, sources: list[EventSource], unused: dict[Path, str]) -> str:
    """A fingerprint of the sources as they are now, and of the stored parts."""

    def content(path: Path) -> str:
        try:
            return season.hash_of(path)
        except InputError as error:
            return str(error)

    files = [(s.key, s.provider, s.match_id, [*map(content, s.files.values())]) for s in sources]
    return fingerprint(
        VERSION, EVENTS.column_types, files, [path.name for path in unused], season.store.fingerprints(EVENTS)
    )


def _refresh_note(season: SeasonFolder) -> Path:
    return season.state / "parsed" / f"refresh-{season.preset}.json"
