"""Listing a user's folder: each file once, and what couldn't be looked into."""

import os
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from throughball.plumbing.files import bucket_of, is_missing_or_forbidden, reading

_FILE_MANAGERS_OWN = ("@eaDir", "__MACOSX", "$RECYCLE.BIN", "System Volume Information", "lost+found")


@dataclass(frozen=True)
class Listing:
    files: list[Path] = field(default_factory=list)
    unreachable: dict[Path, str] = field(default_factory=dict)
    """Links that lead nowhere and folders that can't be read, each with a message. Their content is unknown."""
    empty_links: list[Path] = field(default_factory=list)
    """Links to empty folders, which is how a disk that isn't mounted looks."""


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _FILE_MANAGERS_OWN


def list_folder(folder: Path) -> Listing:
    """Every visible file below `folder`, through links too. A folder that has several names is listed under one."""
    if bucket := bucket_of(folder):
        with reading(folder):
            names = bucket.find(str(folder))
        inside = (PurePosixPath(name).relative_to(str(folder).partition("://")[2]) for name in names)
        return Listing([folder / str(path) for path in inside if path.parts and not any(map(is_hidden, path.parts))])
    listing, seen = Listing(), set[str]()
    waiting, links = deque([folder] if os.path.lexists(folder) else []), list[Path]()
    while waiting or links:
        if not waiting:  # real folders have gone first, so that a link such as `latest` never takes their name
            links.sort(key=lambda link: (_points_into(link, folder), link))
            waiting.append(links.pop(0))
        if (real := os.path.realpath(place := waiting.popleft())) not in seen:
            seen.add(real)
            for subfolder in _scan(place, listing):
                (links if subfolder.is_symlink() else waiting).append(subfolder)
    listing.files.sort()
    return listing


def _scan(folder: Path, listing: Listing) -> list[Path]:
    """Add one folder's own files to the listing, and return its sub-folders."""
    try:
        with os.scandir(folder) as found:
            entries = [entry for entry in found if not is_hidden(entry.name)]
    except OSError as error:
        if not is_missing_or_forbidden(error):
            raise
        listing.unreachable[folder] = f"{folder}: can't be read: {error.strerror}"
        return []
    if not entries and folder.is_symlink():
        listing.empty_links.append(folder)
    subfolders = []
    for entry in entries:
        path = folder / entry.name
        if entry.is_symlink() and not os.path.exists(path):
            listing.unreachable[path] = f"{path}: links to {os.readlink(path)}, which can't be reached"
        elif entry.is_dir():
            subfolders.append(path)
        else:
            listing.files.append(path)
    return subfolders


def _points_into(link: Path, folder: Path) -> bool:
    return Path(os.path.abspath(link.parent / os.readlink(link))).is_relative_to(os.path.abspath(folder))
