"""A season's folder: the one owner of its paths and settings."""

import json
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from throughball.errors import InputError, ThroughballError, UsageError
from throughball.features.labels.files import PATCH_REVIEW_FILE, find_annotations
from throughball.features.video.discover import find_videos, only_file, visible_files
from throughball.plumbing.files import content_hash, place, signature, write_atomically
from throughball.settings import SETTINGS_FILE, Preset, Settings, load_settings
from throughball.tables.event_schemas import EVENTS
from throughball.tables.store import Store, fingerprint
from throughball.tables.video_schemas import VIDEOS

VERSION = version("throughball")
_LARGE_BYTES = 20 * 10**6


class SeasonFolder:
    """It looks at the folders once; make a new one to see later changes.

    `runs` is how many share the machine. A sensor has no time to hash videos, so it takes changed ones for stale.
    """

    def __init__(
        self, root: Path, preset: Preset = "default", *, runs: int = 1, hashes_large_files: bool = True
    ) -> None:
        self.root = root.absolute()
        if not self.root.is_dir():
            raise UsageError(f"{root}: no such season folder")
        settings_file = self.root / SETTINGS_FILE
        self.settings = load_settings(settings_file) if settings_file.exists() else Settings()
        self.settings = self.settings.as_in_the_paper() if preset == "paper" else self.settings
        self.settings = self.settings.model_copy(update={"inference": self.settings.inference.shared_by(runs)})
        self.preset, self._hashes_large_files = preset, hashes_large_files
        self.videos_folder = place(self.root, self.settings.folders.videos)
        self.events_folder = self._folder(self.settings.folders.events)
        self.annotations_folder = self._folder(self.settings.folders.annotations)
        output = place(self.root, self.settings.folders.output)
        self.stores: dict[Preset, Store] = {"default": Store(output), "paper": Store(output / "paper")}
        self.store = self.stores[preset]
        self.models_folder = self.store.root / "models"
        self.ball_folder = self._folder(self.settings.folders.ball)
        self.ball_review_file = self.ball_folder / PATCH_REVIEW_FILE
        self.state = self.root / ".throughball"
        self._hashes: dict[Path, str] = {}

    @cached_property
    def videos(self) -> dict[str, list[Path]]:
        if not self.videos_folder.is_dir() and (self.store.keys(VIDEOS) or not self.has_ball_files()):
            raise UsageError(f"{self.videos_folder}: no such folder; a season's videos go there")
        return find_videos(self.videos_folder)

    @cached_property
    def ball_videos(self) -> dict[str, list[Path]]:
        return find_videos(self.ball_folder)

    def has_ball_files(self) -> bool:
        return any(visible_files(self.ball_folder))

    @cached_property
    def annotations(self) -> tuple[dict[str, list[Path]], list[Path]]:
        """Each video's annotation files, and the files that name no video."""
        return find_annotations(self.annotations_folder, self.videos)

    @cached_property
    def events_fingerprint(self) -> str:
        return fingerprint({key: self.store.fingerprint(EVENTS, key) for key in self.store.keys(EVENTS)})

    @cached_property
    def match_fingerprints(self) -> dict[str, str]:
        """Of each match's events, so that a new match outdates no video that is synced with another."""
        note = self.state / "parsed" / f"matches-{self.events_fingerprint}.json"
        if not note.exists():
            import pandas as pd

            rows = self.store.read_all(EVENTS).to_pandas()
            sums = (
                pd.util.hash_pandas_object(rows.astype({"completed": float, "is_restart": float}), index=False)
                .groupby(rows.match_id)
                .sum()
            )
            write_atomically(note, json.dumps(sums.astype(str).to_dict()).encode())
        return dict(json.loads(note.read_bytes()))

    def has_events(self) -> bool:
        return bool(self.store.keys(EVENTS))

    def video_file(self, key: str) -> Path:
        if key not in self.videos:
            raise InputError(f"{self.videos_folder}: no video has the key {key!r}")
        return only_file(key, self.videos[key])

    def hash_of(self, path: Path) -> str:
        """A file's content hash. The file is read again only when its size or times have changed."""
        if path not in self._hashes:
            now, note = signature(path), self.state / "hashes" / fingerprint(path)
            known = json.loads(note.read_bytes()) if note.exists() else None
            if not known or known["signature"] != now:
                if now and now[0] > _LARGE_BYTES and not self._hashes_large_files:
                    raise ThroughballError(f"{path}: has changed")
                known = {"signature": now, "hash": content_hash(path)}
                write_atomically(note, json.dumps(known).encode())
            self._hashes[path] = known["hash"]
        return self._hashes[path]

    def lock(self, name: str) -> FileLock:
        """One holder at a time, across processes. The system frees it when its holder dies."""
        return FileLock(self.state / "locks" / fingerprint(self.preset, name.casefold()))

    def _folder(self, path: Path) -> Path:
        return self.root / path.expanduser()
