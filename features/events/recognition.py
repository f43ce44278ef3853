"""What a file in the events folder is, going by its first lines and its name."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from throughball.plumbing.files import signature
from throughball.plumbing.json_file import read_start


class Identity(NamedTuple):
    provider: str
    role: str
    """As in the setting `providers`. Empty for a file that we have no use for."""
    match_id: str = ""
    """For the layouts whose files are paired by it, if the first lines say."""


class _Layout(NamedTuple):
    provider: str
    role: str
    marks: tuple[str, ...]
    """Patterns that are all in the first lines of such a file."""
    match_id: str = "(?!)"
    """A pattern whose group is the match's id. The default finds nothing."""


NOT_NEEDED = Identity("", "")
_SPORTEC_MATCH = r"MatchId\s*=\s*[\"']([^\"']+)"
_LAYOUTS = (
    _Layout("wyscout", "event_data", ('"matchPeriod"',)),
    _Layout("statsbomb", "event_data", (r"^\s*\[", '"period"', '"timestamp"', '"type"')),
    _Layout("impect", "event_data", ('"actionType"', '"gameTime"')),
    _Layout("metrica", "event_data", ('"subtypes"', '"period"')),
    _Layout("metrica", "event_data", ("(?i)subtype", "(?i)start.?time")),
    _Layout("datafactory", "event_data", ('"(incidences|stadiumGMT|plyrId|perPlayerQty)"',)),
    _Layout("statsperform", "ma3_data", ("typeId", "timeMin", "qualifierId|timeStamp")),
    _Layout("opta", "f24_data", (r"<Game\b", "type_id"), r"""<Game\b[^>]*?\sid\s*=\s*["'](\w+)"""),
    _Layout("opta", "f7_data", ("<SoccerDocument",), r"""<SoccerDocument\b[^>]*?uID\s*=\s*["']f?(\w+)"""),
    _Layout("sportec", "event_data", ("<PutDataRequest", r"<Event\s"), _SPORTEC_MATCH),
    _Layout("sportec", "meta_data", ("<MatchInformation",), _SPORTEC_MATCH),
    _Layout("impect", "players_data", ('"commonname"',)),
    _Layout("impect", "squads_data", ('"countryId"', r'"type"\s*:\s*"(CLUB|NATIONAL_TEAM)"')),
)
_NOT_NEEDED_CONTENT = re.compile(
    r'"(event_uuid|lineup|home_team|competition_id)"'  # StatsBomb's 360 frames, line-ups, matches and competitions
    r'|"(kpiId|squadHome|homeSquadId|iterationId)"'  # Impect's figures, line-ups and matches
    r"|matchInfo"  # Stats Perform's other feeds
    r"|<Positions|<ProviderName|Period,Frame,Time"  # Sportec's and Metrica's tracking
)
_NOT_NEEDED_NAME = re.compile(
    r"(coaches|referees|competitions|playerank|matches(_.*)?|(players|squads)_\d+|countries|iterations|kpi_definitions)\.json"
    r"|(tags|eventid)2name\.csv",
    re.IGNORECASE,
)
_NOT_NEEDED_FOLDERS = ("three-sixty", "lineups", "events_kpis", "player_kpis")
_WYSCOUT_ROSTERS = ("players.json", "teams.json")


def recognise(path: Path) -> Identity | None:
    """Tell whose file this is, and in which role. None for a file of no layout that we know."""
    if path.parent.name.lower() in _NOT_NEEDED_FOLDERS:
        return NOT_NEEDED
    return _by_content(path, tuple(signature(path)))


@lru_cache(maxsize=50_000)
def _by_content(path: Path, version: tuple[object, ...]) -> Identity | None:
    """`version` changes with the file, so that a folder that is watched isn't read again and again."""
    start = read_start(path)
    for layout in _LAYOUTS:
        if all(re.search(mark, start) for mark in layout.marks):
            match_id = re.search(layout.match_id, start)
            return Identity(layout.provider, layout.role, match_id[1].strip() if match_id else "")
    if path.name.lower() in _WYSCOUT_ROSTERS:
        return Identity("wyscout", "roster")
    if _NOT_NEEDED_NAME.fullmatch(path.name):
        return NOT_NEEDED
    # A Wyscout match may start with its teams and their line-ups, and come to its events only later.
    return NOT_NEEDED if _NOT_NEEDED_CONTENT.search(start) and '"wyId"' not in start else None
