"""Which files are videos, and the key of each."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePath

from throughball.errors import InputError, UnreadableError
from throughball.plumbing.files import bucket_of
from throughball.plumbing.folders import is_hidden, list_folder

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


def visible_files(folder: Path) -> list[Path]:
    """Every file below `folder`. A part of it that can't be read is an error, as it may hold more."""
    listing = list_folder(folder)
    for problem in listing.unreachable.values():
        raise UnreadableError(problem)
    return listing.files


def lies_under(key: str, unreachable: Path, folder: Path) -> bool:
    """Whether the file with this key may be `unreachable` itself, or inside it. Both are below `folder`."""
    inside, key = relative(unreachable, folder), key.casefold()
    if not inside.parts:
        return True
    return key == key_of(inside).casefold() or key.startswith(safe_key(f"{inside.as_posix()}/").casefold())


def is_stray(path: Path) -> bool:
    """Not named like a video, or still arriving: download tools keep a marker beside such a file."""
    return (
        path.suffix.lower() not in VIDEO_ENDINGS
        or is_hidden(path.name)
        or any(os.path.exists(f"{path}{marker}") for marker in (".part", ".aria2"))
    )


def find_videos(folder: Path) -> dict[str, list[Path]]:
    return videos_among(visible_files(folder), folder)


def videos_among(files: Iterable[Path], folder: Path) -> dict[str, list[Path]]:
    """The videos among a folder's files, by key. A link to one of the others is that video, not a second one."""
    videos = [path for path in files if not is_stray(path)]
    if links := set() if bucket_of(folder) else {path for path in videos if path.is_symlink()}:
        originals = {path.resolve() for path in videos if path not in links}
        videos = [path for path in videos if path not in links or path.resolve() not in originals]
    return group_by_key((key_of(relative(path, folder)), path) for path in videos)


def relative(path: Path, folder: Path) -> PurePath:
    return PurePath(*path.parts[len(folder.parts) :])


def group_by_key(keyed: Iterable[tuple[str, Path]]) -> dict[str, list[Path]]:
    """A key with several files is a clash. Case is ignored, as some disks ignore it."""
    groups, spelling = defaultdict(list), dict[str, str]()
    for key, path in keyed:
        groups[spelling.setdefault(key.casefold(), key)].append(path)
    return dict(groups)


def file_of(key: str, videos: dict[str, list[Path]], folder: Path) -> Path:
    """The one file with this key among a folder's videos."""
    if key not in videos:
        raise UnreadableError(f"{folder}: no video has the key {key!r}")
    if len(videos[key]) > 1:
        raise InputError(f"{' and '.join(map(str, videos[key]))} have the same key, {key!r}; rename or remove one")
    return videos[key][0]
