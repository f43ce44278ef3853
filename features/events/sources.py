"""Which files in the events folder hold events, which others they need, and who reads them."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from throughball.errors import InputError
from throughball.features.events.datafactory import read_datafactory
from throughball.features.events.impect import read_impect
from throughball.features.events.metrica import read_metrica
from throughball.features.events.opta import read_opta, read_statsperform
from throughball.features.events.recognition import Identity, recognise
from throughball.features.events.sportec import read_sportec
from throughball.features.events.statsbomb import read_statsbomb
from throughball.features.events.wyscout import read_wyscout
from throughball.features.video.discover import key_of, safe_key, visible_files
from throughball.settings import SETTINGS_FILE, ProviderFiles


class _Provider(NamedTuple):
    read: Callable[[Mapping[str, Path], str], pa.Table]
    roles: tuple[str, ...]
    """What its files are called in the setting `providers`, the events first."""


_PROVIDERS = {
    "wyscout": _Provider(read_wyscout, ("event_data", "roster")),
    "statsbomb": _Provider(read_statsbomb, ("event_data", "lineup_data", "three_sixty_data")),
    "opta": _Provider(read_opta, ("f24_data", "f7_data")),
    "statsperform": _Provider(read_statsperform, ("ma3_data", "ma1_data")),
    "sportec": _Provider(read_sportec, ("event_data", "meta_data")),
    "datafactory": _Provider(read_datafactory, ("event_data",)),
    "impect": _Provider(read_impect, ("event_data", "lineup_data", "squads_data", "players_data")),
    "metrica": _Provider(read_metrica, ("event_data", "meta_data")),
}
_SEASON_ROLES = ("roster", "squads_data", "players_data")
"""Files that serve every match of their provider."""
_NAME_THEIR_MATCH = ("wyscout", "statsperform", "datafactory")
_ARCHIVES = (".zip", ".gz", ".7z", ".rar", ".tar")
_TEXT_DATA = (".json", ".xml", ".csv", ".tsv", ".jsonl")
_OTHER_DATA = (".xlsx", ".parquet")
_UNKNOWN_LAYOUT = (
    "It has no layout that Throughball recognises. If it holds a provider's events, name the provider and the file "
    f"in the setting `providers` of {SETTINGS_FILE}; otherwise move it elsewhere."
)


@dataclass(frozen=True)
class EventSource:
    """A file of events, with the files that name its teams and players."""

    key: str
    provider: str
    files: dict[str, Path]
    """By their roles."""
    match_id: str = ""
    """Empty if the reader is to take it from the file."""
    is_guess: bool = False
    """Its first lines didn't tell the provider."""

    @property
    def path(self) -> Path:
        return self.files.get(_PROVIDERS[self.provider].roles[0]) or next(iter(self.files.values()))

    def read(self) -> pa.Table:
        """The `events` rows. The table's note has a line for each odd event that was left out."""
        read, roles = _PROVIDERS[self.provider]
        if roles[0] not in self.files or not all(role.startswith(roles) for role in self.files):
            raise InputError(
                f"{SETTINGS_FILE}, {self.provider} match {self.match_id}: `files` needs {roles[0]} and may have "
                f"{', '.join(roles[1:]) or 'no more'}; got {', '.join(self.files)}"
            )
        try:
            return read(self.files, self.match_id)
        except InputError as error:
            if not self.is_guess:
                raise
            raise InputError(f"{error}. {_UNKNOWN_LAYOUT}") from error


def find_event_sources(folder: Path, declared: tuple[ProviderFiles, ...]) -> list[EventSource]:
    """The sources that the settings declare, then those that are recognised in the folder."""
    return survey_events(folder, declared)[0]


def survey_events(folder: Path, declared: tuple[ProviderFiles, ...]) -> tuple[list[EventSource], dict[Path, str]]:
    """The sources; and the files that look like data but aren't used, each with a sentence on what to do."""
    sources = [
        EventSource(f"{entry.name}-{safe_key(entry.match)}", entry.name, _within(folder, entry), entry.match)
        for entry in declared
    ]
    claimed = {path.resolve() for source in sources for path in source.files.values()}
    files = list(visible_files(folder))
    identities: dict[Path, Identity | None] = {}
    by_identity: dict[Identity | None, list[Path]] = defaultdict(list)
    unreadable = {}
    for path in (path for path in files if path.suffix.lower() in _TEXT_DATA):
        try:
            identities[path] = recognise(path)
            by_identity[identities[path]].append(path)
        except InputError as error:
            unreadable[path] = f"It can't be read: {str(error).removeprefix(f'{path}: ')}."
    unused = {}
    for path in (path for path in files if not claimed or path.resolve() not in claimed):
        identity, ending = identities.get(path), path.suffix.lower()
        # A Wyscout file may start with long lists of players, and a damaged download must not pass unseen.
        is_guess = identity is None and ending == ".json"
        identity = Identity("wyscout", "event_data") if is_guess else identity
        if identity and identity.role and identity.role == _PROVIDERS[identity.provider].roles[0]:
            own = {identity.role: path} | _companions(path, identity, by_identity)
            match_id = identity.match_id or _match_id_in_name(path.relative_to(folder), identity.provider)
            sources.append(EventSource(key_of(path.relative_to(folder)), identity.provider, own, match_id, is_guess))
        elif ending in _ARCHIVES:
            unused[path] = "Unpack it here, and move the archive elsewhere."
        elif not identity and ending in (*_TEXT_DATA, *_OTHER_DATA):
            unused[path] = unreadable.get(path, _UNKNOWN_LAYOUT)
    return sources, unused


def _within(folder: Path, entry: ProviderFiles) -> dict[str, Path]:
    return {role: folder / path for role, path in entry.files.items()}


def _companions(path: Path, identity: Identity, by_identity: Mapping[Identity | None, list[Path]]) -> dict[str, Path]:
    """The files with names for an event file: those of its match, and its provider's lists for the whole season."""
    companions: dict[str, Path] = {}
    for role in _PROVIDERS[identity.provider].roles[1:]:
        if role in _SEASON_ROLES:
            lists = by_identity.get(Identity(identity.provider, role), [])
            companions |= {f"{role} {number}": own for number, own in enumerate(lists, 1)}
        elif same_match := by_identity.get(identity._replace(role=role)):
            beside = [own for own in same_match if own.parent == path.parent]
            if identity.match_id or len(beside) == 1:  # without an id, only an only neighbour is safe
                companions[role] = (beside or same_match)[0]
    return companions


def _match_id_in_name(relative: Path, provider: str) -> str:
    """The longest number in the file's name; else the name, or its folder's if the name is just `events`."""
    if provider in _NAME_THEIR_MATCH:
        return ""
    name = relative.parent.name if relative.stem.lower() in ("event", "events") else relative.stem
    numbers = [] if provider == "metrica" else re.findall(r"\d+", re.sub(r"(?i)(?<![a-z])f24", "", name))
    return max(numbers, key=len, default=safe_key(name or relative.stem))
