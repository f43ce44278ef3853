"""Which annotation files belong to which video."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from pathlib import Path

from throughball.features.labels.annotations import Annotations
from throughball.features.labels.review_file import ENDING, read_review
from throughball.features.labels.sheets import read_sheet
from throughball.features.labels.soccernet import read_soccernet
from throughball.features.video.discover import safe_key, visible_files

PATCH_REVIEW_FILE = "patches.review.csv"
# Strongest first.
_ENDINGS = (ENDING, ".csv", "_pass.csv", "/labels-ball.json")
_SOCCERNET_VIDEO = re.compile(r"(.*)__(?:([12])_)?\d+p")


def find_annotations(folder: Path, keys: Iterable[str]) -> tuple[dict[str, list[Path]], list[Path]]:
    """Each video's files, strongest first; and the files that name no video."""
    by_name, by_game = {}, defaultdict(list)
    for key in keys:
        by_name[key.casefold()] = [key]
        if video := _SOCCERNET_VIDEO.fullmatch(key):
            by_game[video[1].casefold()].append(key)
    found: dict[str, list[tuple[int, Path]]] = defaultdict(list)
    orphans = []
    for path in visible_files(folder):
        name = path.relative_to(folder).as_posix()
        stems = {
            i: safe_key(name[: -len(end)]).casefold() for i, end in enumerate(_ENDINGS) if name.lower().endswith(end)
        }
        for rank, stem in stems.items():
            if owners := by_name.get(stem) or (by_game.get(stem) if _is_soccernet(path) else None):
                for key in owners:
                    found[key].append((rank, path))
                break
        else:
            orphans += [path] if stems or path.suffix.lower() in (".xlsx", ".xls", ".ods") else []
    return {key: [path for _, path in sorted(files)] for key, files in found.items()}, orphans


def read_annotations(key: str, files: list[Path], duration_s: float, content_hash: str = "") -> Annotations:
    def read(path: Path) -> Annotations:
        if _is_soccernet(path):
            video = _SOCCERNET_VIDEO.fullmatch(key)
            return read_soccernet(path, duration_s, video[2] if video else None)
        if path.name.lower().endswith(ENDING):
            return read_review(path, duration_s, content_hash)
        return read_sheet(path, duration_s)

    return reduce(Annotations.over, map(read, files), Annotations())


def _is_soccernet(path: Path) -> bool:
    return path.suffix.lower() == ".json"
