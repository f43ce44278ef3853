"""A season's folder: the one owner of its paths and settings."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib.metadata import version
from pathlib import Path, PurePath

from filelock import FileLock

from throughball.errors import InputError, OutOfDateError, ThroughballError, UnreadableError, UsageError
from throughball.features.labels.files import PATCH_REVIEW_FILE, find_annotations
from throughball.features.labels.review_file import ENDING, made_on
from throughball.features.video.discover import (
    file_of,
    find_videos,
    lies_under,
    relative,
    videos_among,
    visible_files,
)
from throughball.plumbing.files import content_hash, place, signature
from throughball.plumbing.folders import Listing, list_folder
from throughball.plumbing.notes import read_note, write_note
from throughball.settings import SETTINGS_FILE, Folders, Preset, Settings, load_settings
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.store import Store, fingerprint
from throughball.tables.video_schemas import VIDEOS

VERSION = version("throughball")
STATE_FOLDER = ".throughball"
_LARGE_BYTES = 20 * 10**6


class SeasonFolder:
    """It looks at the folders once; make a new one to see later changes.

    `runs` is how many share the machine. A sensor has no time to hash videos, so it takes changed ones for stale.
    `settings` stand in for the folder's own file.
    """

    def __init__(
        self,
        root: Path,
        preset: Preset = "default",
        *,
        runs: int = 1,
        hashes_large_files: bool = True,
        settings: Settings | None = None,
    ) -> None:
        self.root = root.absolute()
        if not self.root.is_dir():
            raise UsageError(f"{root}: no such season folder")
        if settings is None:
            file = self.root / SETTINGS_FILE
            settings = load_settings(file) if os.path.lexists(file) else Settings()
        settings = settings.as_in_the_paper() if preset == "paper" else settings
        self.settings = settings.model_copy(update={"inference": settings.inference.shared_by(runs)})
        self.preset, self._hashes_large_files = preset, hashes_large_files
        self.state = self.root / STATE_FOLDER
        self.videos_folder = place(self.root, self.settings.folders.videos)
        output = place(self.root, self.settings.folders.output)
        self.stores: dict[Preset, Store] = {
            "default": Store(output, self.state / "parts"),
            "paper": Store(output / "paper", self.state / "parts-paper"),
        }
        self.store = self.stores[preset]
        self.models_folder = self.store.root / "models"
        self._hashes: dict[Path, str] = {}

    @cached_property
    def events_folder(self) -> Path:
        return self._optional_folder("events")

    @cached_property
    def annotations_folder(self) -> Path:
        return self._optional_folder("annotations")

    @cached_property
    def ball_folder(self) -> Path:
        return self._optional_folder("ball")

    @property
    def ball_review_file(self) -> Path:
        return self.ball_folder / PATCH_REVIEW_FILE

    def check_folders(self) -> None:
        """Stop with a message if a folder that should be there is not, before anything is taken for deleted."""
        _ = self.videos
        for folder in (self.events_folder, self.annotations_folder, self.ball_folder):
            with _all_or_nothing():
                visible_files(folder)

    @cached_property
    def videos(self) -> dict[str, list[Path]]:
        """Each video's file, by key. A key with several files is a clash."""
        return videos_among(self._video_listing.files, self.videos_folder)

    @property
    def unreachable_video_places(self) -> dict[Path, str]:
        """Links and sub-folders of the videos folder whose content is unknown, each with a message."""
        return self._video_listing.unreachable

    def why_out_of_reach(self, key: str) -> str | None:
        """For a video that is no longer listed: why it may still exist. None if it has been removed or has moved."""
        listing = self._video_listing
        empty = {link: f"{link}: links to an empty folder; is its disk mounted?" for link in listing.empty_links}
        for path, problem in (listing.unreachable | empty).items():
            if lies_under(key, path, self.videos_folder):
                has_moved = (own_hash := self.decoded_hash(key)) and own_hash in map(self._hash_if_known, self.videos)
                return None if has_moved else problem
        return None

    def video_file(self, key: str) -> Path:
        if key not in self.videos and (why := self.why_out_of_reach(key)):
            raise UnreadableError(why)
        return file_of(key, self.videos, self.videos_folder)

    def relative_path(self, key: str) -> PurePath:
        return relative(self.videos[key][0], self.videos_folder)

    def decoded_hash(self, key: str) -> str | None:
        """The content hash of the file that a video's stored tables come from. None if it has no `frames`."""
        footer = self.store.footer(FRAMES, key)
        if footer and "video_hash" not in footer and self.store.footer(VIDEOS, key):  # as release 0.1.0 stored it
            return self.store.read(VIDEOS, key)["content_hash"][0].as_py()  # type: ignore[no-any-return]
        return footer.get("video_hash")

    def annotation_files(self, key: str) -> list[Path]:
        """A video's annotation files, strongest first. A review goes with the file that it was made on, by any name."""
        named = self._named_annotations[0].get(key, [])
        if not self._reviews or not (own_hash := self._hash_if_known(key)):
            return named
        own = [path for path in named if not self._is_review_of_another(path, own_hash)]
        if not any(path in own for path in self._reviews.get(own_hash, [])):
            own[:0] = [path for path in self._reviews.get(own_hash, []) if not self._is_with_its_video(path)][:1]
        return own

    @cached_property
    def unused_annotations(self) -> dict[Path, str]:
        """The files in the annotations folder that no video uses, each with advice."""
        unused = self._named_annotations[1]
        has_review = any(path.name.lower().endswith(ENDING) for path in unused)
        followed = {path for key in self.videos for path in self.annotation_files(key)} if has_review else set()
        return {path: advice for path, advice in unused.items() if path not in followed}

    @cached_property
    def ball_videos(self) -> dict[str, list[Path]]:
        return find_videos(self.ball_folder)

    def has_ball_files(self) -> bool:
        return bool(visible_files(self.ball_folder))

    @cached_property
    def events_fingerprint(self) -> str:
        return fingerprint(self.store.fingerprints(EVENTS))

    @cached_property
    def match_fingerprints(self) -> dict[str, str]:
        """Of each match's events, so that a new match outdates no video that is synced with another."""
        note = self.state / "parsed" / f"matches-{self.preset}.json"
        known = read_note(note)
        if known.get("events") != self.events_fingerprint:
            import pandas as pd

            rows = self.store.read_all(EVENTS).to_pandas()
            hashes = pd.util.hash_pandas_object(rows.astype({"completed": float, "is_restart": float}), index=False)
            known = {
                "events": self.events_fingerprint,
                "matches": hashes.groupby(rows.match_id).sum().astype(str).to_dict(),
            }
            write_note(note, known)
        return dict(known["matches"])

    def has_events(self) -> bool:
        return bool(self.store.keys(EVENTS))

    def hash_of(self, path: Path) -> str:
        """A file's content hash. The file is read again only when its size or times have changed."""
        if path not in self._hashes:
            now, note = signature(path), self.state / "hashes" / fingerprint(path)
            known = read_note(note)
            if known.get("signature") != now:
                if now and now[0] > _LARGE_BYTES and not self._hashes_large_files:
                    raise OutOfDateError(f"{path}: has changed")
                known = {"signature": now, "hash": content_hash(path)}
                write_note(note, known)
            self._hashes[path] = known["hash"]
        return self._hashes[path]

    def lock(self, name: str) -> FileLock:
        """One holder at a time, across processes. The system frees it when its holder dies."""
        return FileLock(self.state / "locks" / fingerprint(self.preset, name.casefold()))

    def _optional_folder(self, name: str) -> Path:
        """A folder that a season need not have. One that the settings or a link point to must be there."""
        setting: Path = getattr(self.settings.folders, name)
        folder = self.root / setting.expanduser()
        if not folder.is_dir() and (setting != getattr(Folders(), name) or os.path.lexists(folder)):
            raise UsageError(
                f"{folder}: the season's {name} folder is not there. Mount it or make it, or correct folders.{name}"
            )
        return folder

    @cached_property
    def _video_listing(self) -> Listing:
        listing = list_folder(self.videos_folder)
        is_missing = not listing.files and not self.videos_folder.is_dir()
        if is_missing and (self.store.keys(VIDEOS) or not self.has_ball_files()):
            raise UsageError(f"{self.videos_folder}: no such folder; a season's videos go there")
        return listing

    @cached_property
    def _named_annotations(self) -> tuple[dict[str, list[Path]], dict[Path, str]]:
        with _all_or_nothing():
            return find_annotations(self.annotations_folder, self.videos)

    @cached_property
    def _reviews(self) -> dict[str, list[Path]]:
        """The review files, by the content hash of the video that each was made on."""
        named, unused = self._named_annotations
        reviews = defaultdict(list)
        for path in (*(path for paths in named.values() for path in paths), *unused):
            with suppress(InputError):  # the video that it is named for meets the same error
                if path.name.lower().endswith(ENDING) and (video_hash := made_on(path)):
                    reviews[video_hash].append(path)
        return dict(reviews)

    @cached_property
    def _made_on(self) -> dict[Path, str]:
        return {path: video_hash for video_hash, paths in self._reviews.items() for path in paths}

    def _is_review_of_another(self, path: Path, own_hash: str) -> bool:
        """Whether the video that had this review's name has moved on to another, and left the name to a second file."""
        video_hash = self._made_on.get(path, own_hash)
        return video_hash != own_hash and any(self._hash_if_known(key) == video_hash for key in self.videos)

    def _is_with_its_video(self, review: Path) -> bool:
        owners = (key for key, paths in self._named_annotations[0].items() if review in paths)
        return any(self._hash_if_known(key) == self._made_on[review] for key in owners)

    def _hash_if_known(self, key: str) -> str | None:
        try:
            return self.hash_of(self.video_file(key))
        except ThroughballError:
            return None


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    """Any video's events or corrections may lie in a place that can't be read, so that stops the whole season."""
    try:
        yield
    except UnreadableError as error:
        raise UsageError(f"{error}. Restore it, or take it out of the season") from error
