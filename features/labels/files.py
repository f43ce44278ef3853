"""Which annotation files belong to which video, and what they say together."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from pathlib import Path

from throughball.errors import InputError
from throughball.features.labels.annotations import Annotations
from throughball.features.labels.review_file import ENDING, read_review
from throughball.features.labels.sheets import HEADER, has_header, is_our_export, read_sheet
from throughball.features.labels.soccernet import read_soccernet
from throughball.features.spans import Span
from throughball.features.video.discover import safe_key, visible_files
from throughball.plumbing.sheet_file import SHEET_ENDINGS, is_sheet

PATCH_REVIEW_FILE = "patches.review.csv"
_SOCCERNET_ENDING = "/labels-ball.json"
_LANDMARK_ENDINGS = tuple(f".landmarks{ending}" for ending in SHEET_ENDINGS)
_ENDINGS = (
    (ENDING,),
    SHEET_ENDINGS,
    tuple(f"_pass{ending}" for ending in SHEET_ENDINGS),
    (_SOCCERNET_ENDING,),
    _LANDMARK_ENDINGS,
)
"""What follows the key in each kind of file, the strongest kind first."""
_SOCCERNET_VIDEO = re.compile(r"(.*)__(?:([12])_)?\d+p")
_OTHER_SPREADSHEETS = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
_MOST_SUGGESTIONS = 20  # each one compares a name with every key
_START_SLACK_S = 0.25


def find_annotations(folder: Path, keys: Iterable[str]) -> tuple[dict[str, list[Path]], dict[Path, str]]:
    """Each video's files, strongest first; and every other file, with a sentence on why it isn't used."""
    by_name, by_game = {}, defaultdict(list)
    for key in keys:
        by_name[key.casefold()] = [key]
        if video := _SOCCERNET_VIDEO.fullmatch(key):
            by_game[video[1].casefold()].append(key)
    by_strength: dict[tuple[int, str], list[Path]] = defaultdict(list)
    unused: dict[Path, str] = {}
    for path in visible_files(folder):
        name = path.relative_to(folder).as_posix()
        strength, owners = _owners(name, by_name, by_game)
        if not owners and path.name.lower() not in _SYSTEM_FILES:
            unused[path] = _advice(name, by_name if len(unused) < _MOST_SUGGESTIONS else {})
        elif owners and path.suffix.lower() == ".txt" and not is_landmarks_file(path) and not has_header(path):
            unused[path] = f"It has no {HEADER}. Add one if it lists passes, or else move it elsewhere."
        else:
            for key in owners:
                by_strength[strength, key].append(path)
    found: dict[str, list[Path]] = defaultdict(list)
    for (_, key), paths in sorted(by_strength.items()):
        first = min(paths, key=lambda path: SHEET_ENDINGS.index(path.suffix.lower()) if is_sheet(path) else 0)
        for path in paths:
            if path.suffix.lower() == first.suffix.lower():
                found[key].append(path)
            else:
                unused[path] = f"{first.name} is read in its place. Keep only the one that is up to date."
    return dict(found), dict(sorted(unused.items()))


def is_landmarks_file(path: Path) -> bool:
    """Whether one of a video's files holds points of the pitch, and no passes."""
    return path.name.lower().endswith(_LANDMARK_ENDINGS)


def read_annotations(
    key: str, files: list[Path], duration_s: float, content_hash: str = "", *, player_offset_s: float = 0.0
) -> Annotations:
    """What a video's files say together, on the tables' clock. `files` are strongest first.

    Sheets and SoccerNet's labels were made in a player, which shows `player_offset_s` at the tables' time 0.
    """

    def read(path: Path) -> Annotations:
        if path.name.lower().endswith(ENDING):
            return read_review(path, duration_s, content_hash)
        if is_sheet(path):
            offset_s = 0.0 if player_offset_s and is_our_export(path) else player_offset_s
            return _on_tables_clock(read_sheet(path, duration_s + offset_s), offset_s)
        video = _SOCCERNET_VIDEO.fullmatch(key)
        labels = read_soccernet(path, duration_s + player_offset_s, video[2] if video else None)
        return _on_tables_clock(labels, player_offset_s)

    return reduce(Annotations.over, map(read, files), Annotations())


def _owners(name: str, by_name: dict[str, list[str]], by_game: dict[str, list[str]]) -> tuple[int, list[str]]:
    """The strength of the file with this name, from 0, and the keys of its videos."""
    for strength, endings in enumerate(_ENDINGS):
        for ending in endings:
            if name.lower().endswith(ending):
                stem = safe_key(name[: -len(ending)]).casefold()
                if owners := by_name.get(stem) or (by_game.get(stem) if ending == _SOCCERNET_ENDING else None):
                    return strength, owners
    return 0, []


def _advice(name: str, by_name: dict[str, list[str]]) -> str:
    """What to do with a file that belongs to no video."""
    lower = name.lower()
    if lower.endswith(_OTHER_SPREADSHEETS):
        return "Save it as .xlsx or .csv."
    if re.search(r"\.review\.(xlsx|tsv|txt)$", lower):
        return f"A review is read only as {ENDING}; save it as CSV."
    endings = [ending for kind in _ENDINGS for ending in kind if lower.endswith(ending)]
    if not endings:
        return (
            f"Annotations are sheets ({', '.join(SHEET_ENDINGS)}) or SoccerNet's <key>/Labels-ball.json. "
            "Convert it, or move it elsewhere."
        )
    cut = len(name) - max(map(len, endings))
    stem, ending = safe_key(name[:cut]), name[cut:]
    # Whoever leaves out a sub-folder, or keeps the video's own ending, is nearer than the letters suggest.
    bare = stem.casefold().rpartition("__")[2]
    near = [other for other in by_name if other.rpartition("__")[2] in (bare, bare.rpartition(".")[0])]
    near = near or difflib.get_close_matches(stem.casefold(), by_name, n=1)
    suggestion = f", such as {by_name[near[0]][0]}{ending}" if near else ""
    return f"No video has the key {stem!r}. Name it after its video's key{suggestion}."


def _on_tables_clock(annotations: Annotations, player_offset_s: float) -> Annotations:
    """Annotations with times from a player, moved to the clock that starts at the first picture."""
    for mark in annotations.marks:
        if mark.kind != "not_pass" and mark.start_s < player_offset_s - _START_SLACK_S:
            raise InputError(
                f"{mark.where}: {mark.start_s:g} s is before the first picture, which a player shows at "
                f"{player_offset_s:g} s. Give the times as a player shows them"
            )

    def moved(time_s: float) -> float:
        return max(round(time_s - player_offset_s, 6), 0.0)

    def spans(own: list[Span]) -> list[Span]:
        return [(moved(start_s), moved(end_s)) for start_s, end_s in own]

    return replace(
        annotations,
        marks=[replace(m, start_s=moved(m.start_s), end_s=m.end_s and moved(m.end_s)) for m in annotations.marks],
        reviewed=spans(annotations.reviewed),
        unknown_restarts=spans(annotations.unknown_restarts),
    )
