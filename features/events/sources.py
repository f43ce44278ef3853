"""Which files in the events folder hold events, and which others they need."""

import re
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from throughball.errors import InputError
from throughball.features.events.other_providers import read_with_kloppy
from throughball.features.events.wyscout import read_wyscout
from throughball.features.video.discover import key_of, safe_key, visible_files
from throughball.settings import ProviderFiles

_ROSTERS = ("players.json", "teams.json")
_NOT_EVENTS = re.compile(r"(players|teams|coaches|referees|competitions|playerank|matches(_.*)?)\.json", re.IGNORECASE)
_LINEUP = re.compile(r"line-?ups?", re.IGNORECASE)


@dataclass(frozen=True)
class EventSource:
    key: str
    provider: str
    files: dict[str, Path]
    """The event file first."""
    match_id: str = ""
    """For providers whose files don't say."""

    @property
    def path(self) -> Path:
        return next(iter(self.files.values()))

    def read(self) -> pa.Table:
        if self.provider != "wyscout":
            return read_with_kloppy(self.provider, self.files, self.match_id)
        try:
            return read_wyscout(self.path, list(self.files.values())[1:])
        except InputError as error:
            if "`matchId`" not in str(error) and "`events`" not in str(error):
                raise
            raise InputError(
                f"{error}. It was read as Wyscout's. StatsBomb's events need their line-up file beside them, "
                "and other providers' an entry in the setting `providers`"
            ) from error


def find_event_sources(folder: Path, declared: tuple[ProviderFiles, ...]) -> list[EventSource]:
    """A JSON file is Wyscout's unless the settings claim it or it has a StatsBomb line-up."""
    sources = [
        EventSource(f"{entry.name}-{safe_key(entry.match)}", entry.name, _within(folder, entry), entry.match)
        for entry in declared
    ]
    claimed = {path for source in sources for path in source.files.values()}
    files = [path for path in visible_files(folder) if path.suffix.lower() == ".json" and path not in claimed]
    lineups = {_role_free(path, folder): path for path in files if _LINEUP.search(path.stem + "/" + path.parent.name)}
    rosters = [path for path in files if path.name.lower() in _ROSTERS]
    for path in files:
        if _NOT_EVENTS.fullmatch(path.name) or lineups.get(_role_free(path, folder)) == path:
            continue
        key = key_of(path.relative_to(folder))
        if lineup := lineups.get(_role_free(path, folder)):
            match_id = max(re.findall(r"\d+", path.stem), key=len, default=path.stem)
            sources.append(EventSource(key, "statsbomb", {"event_data": path, "lineup_data": lineup}, match_id))
        else:
            sources.append(EventSource(key, "wyscout", {str(file): file for file in (path, *rosters)}))
    return sources


def _within(folder: Path, entry: ProviderFiles) -> dict[str, Path]:
    return {name: folder / path for name, path in entry.files.items()}


def _role_free(path: Path, folder: Path) -> str:
    """The same for `1_event.json` and `1_lineup.json`, and for `events/1.json` and `lineups/1.json`."""
    words = re.sub(r"events?|line-?ups?", "", path.relative_to(folder).as_posix().lower())
    return "-".join(re.findall(r"[^\W_]+", words))
