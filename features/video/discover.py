"""Which files are videos, and the key of each."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath, PurePosixPath

from throughball.errors import InputError
from throughball.plumbing.files import bucket_of

VIDEO_ENDINGS = {
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts"),
    *(".mpg", ".mpeg", ".mxf", ".flv", ".wmv"),
}
_MAX_KEY_BYTES = 180
# Not allowed in a file name on some system, or in a Dagster partition key; or undecodable.
_UNSAFE = re.compile(r'[<>:"\\|?*\[\]\x00-\x1f\ud800-\udfff]|\.{3,}')


def key_of(relative: PurePath) -> str:
    """`round 1/Roma: Lazio.MP4` has the key `round 1__Roma_ Lazio`."""
    return safe_key("__".join(relative.with_suffix("").parts))


def safe_key(name: str) -> str:
    key = _UNSAFE.sub("_", unicodedata.normalize("NFC", name)).replace("/", "__")
    if len(key.encode()) > _MAX_KEY_BYTES:
        return (
            key.encode()[: _MAX_KEY_BYTES - 9].decode(errors="ignore")
            + "-"
            + hashlib.sha256(key.encode()).hexdigest()[:8]
        )
    return key


def visible_files(folder: Path) -> Iterator[Path]:
    """Every file below `folder`, through links too, without hidden ones and file managers' own."""
    if bucket := bucket_of(folder):
        inside = (PurePosixPath(name).relative_to(str(folder).partition("://")[2]) for name in bucket.find(str(folder)))
        yield from (folder / str(path) for path in inside if path.parts and not any(map(_is_hidden, path.parts)))
        return
    seen = set()
    for place, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(place))
        folders[:] = sorted(n for n in folders if not _is_hidden(n) and os.path.realpath(Path(place, n)) not in seen)
        yield from (Path(place, name) for name in sorted(names) if not _is_hidden(name))


def is_stray(path: Path) -> bool:
    """Not named like a video, or still arriving: download tools keep a marker beside such a file."""
    return (
        path.suffix.lower() not in VIDEO_ENDINGS
        or _is_hidden(path.name)
        or any(os.path.exists(f"{path}{marker}") for marker in (".part", ".aria2"))
    )


def find_videos(folder: Path) -> dict[str, list[Path]]:
    return group_by_key((key_of(relative(path, folder)), path) for path in visible_files(folder) if not is_stray(path))


def relative(path: Path, folder: Path) -> PurePath:
    return PurePath(*path.parts[len(folder.parts) :])


def group_by_key(keyed: Iterable[tuple[str, Path]]) -> dict[str, list[Path]]:
    """A key with several files is a clash. Case is ignored, as some disks ignore it."""
    groups, spelling = defaultdict(list), dict[str, str]()
    for key, path in keyed:
        groups[spelling.setdefault(key.casefold(), key)].append(path)
    return dict(groups)


def only_file(key: str, paths: list[Path]) -> Path:
    if len(paths) > 1:
        raise InputError(f"{' and '.join(map(str, paths))} have the same key, {key!r}; rename or remove one")
    return paths[0]


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("@eaDir", "__MACOSX", "$RECYCLE.BIN")
