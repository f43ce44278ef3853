"""What the ball folder holds: videos, images with boxes, and folders of ready patches."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from throughball.errors import InputError
from throughball.features.ball.candidates import as_patch
from throughball.features.ball.circles import Circle
from throughball.features.ball.image_patches import BoxedImage, image_of_frame, image_patches, images_in_sheet
from throughball.features.ball.patch_rows import LABELS, patch_rows
from throughball.features.ball.video_patches import labels_frames, video_patches
from throughball.features.labels.files import PATCH_REVIEW_FILE
from throughball.features.video.discover import file_of, find_videos, visible_files
from throughball.features.yolo_layout import label_file, read_frames
from throughball.plumbing.images import IMAGE_ENDINGS, read_image
from throughball.plumbing.progress import Progress
from throughball.plumbing.sheet import plain
from throughball.plumbing.sheet_file import SHEET_ENDINGS, is_sheet


@dataclass(frozen=True)
class Source:
    name: str
    files: list[Path]
    """Everything that its patches are made from."""
    patches: Callable[[Progress], pa.Table]


def find_sources(folder: Path, radii_px: tuple[int, int]) -> list[Source]:
    """Every source of patches in the ball folder. `radii_px` are the least and greatest radius of a ball in videos."""

    def name(path: Path) -> str:
        return Path(os.path.relpath(path, folder)).as_posix().encode(errors="replace").decode()

    def boxed(path: Path, images: list[BoxedImage], others: list[Path]) -> Source:
        names = {image.path: name(image.path) for image in images}
        return Source(name(path), [path, *names, *others], partial(image_patches, images, names, str(path)))

    files, sources = list(visible_files(folder)), []
    sheets = _sheets_by_stem(files)
    sheets.pop(_stem(folder / PATCH_REVIEW_FILE), None)
    for key in (videos := find_videos(folder)):
        video = file_of(key, videos, folder)
        labels = sheets.pop(_stem(video), None)
        if labels and labels.suffix.lower() == ".txt" and not labels_frames(labels):
            labels = None
        make = partial(video_patches, video, labels, name(video), key, radii_px)
        sources.append(Source(name(video), [video, labels] if labels else [video], make))
    for sheet in sheets.values():
        if (images := images_in_sheet(sheet, name(sheet.with_suffix("")))) is not None:
            sources.append(boxed(sheet, images, []))
        elif sheet.suffix.lower() == ".csv" or labels_frames(sheet):  # other files may be notes
            raise InputError(f"{sheet}: expected a video of that name, or the columns image, xmin, ymin, xmax, ymax")
    for spec in (path for path in files if path.suffix.lower() in (".yaml", ".yml")):
        frames = [frame for split in read_frames(spec).values() for frame in split]
        images = [image_of_frame(f, name(f.image.parent).removesuffix("/images")) for f in frames]
        sources.append(boxed(spec, images, [frame.label_file for frame in frames if frame.label_file]))
    used, ready = {path.resolve() for source in sources for path in source.files}, defaultdict[str, list[Path]](list)
    for path in files:
        if path.suffix.lower() in IMAGE_ENDINGS and path.parent != folder and plain(path.parent.name) in LABELS:
            ready[name(path.parent.parent)] += [] if path.resolve() in used else [path]
    for recording, paths in ready.items():
        make_ready = partial(_ready_patches, {path: name(path) for path in paths}, recording)
        sources += [Source(recording, paths, make_ready)] if paths else []
    return sources


def _sheets_by_stem(files: list[Path]) -> dict[str, Path]:
    """The files that may be sheets, one of each name. YOLO's label files, which are many, are left out."""
    stems_of_labels = {_stem(label_file(path)) for path in files if path.suffix.lower() in IMAGE_ENDINGS}
    sheets: dict[str, Path] = {}
    for path in sorted(filter(is_sheet, files), key=lambda path: SHEET_ENDINGS.index(path.suffix.lower())):
        if path.suffix.lower() != ".txt" or _stem(path) not in stems_of_labels:
            sheets.setdefault(_stem(path), path)
    return sheets


def _stem(path: Path) -> str:
    """A path without its ending, the same however its letters are cased and its accents stored."""
    return unicodedata.normalize("NFC", str(path.with_suffix(""))).casefold()


def _ready_patches(names: dict[Path, str], recording: str, progress: Progress) -> pa.Table:
    parts = []
    for number, (path, name) in enumerate(names.items(), 1):
        picture = read_image(path)
        height, width, _ = picture.shape
        circle, label = Circle(width / 2, height / 2, max(width, height) / 2, 0), LABELS[plain(path.parent.name)]
        parts.append(patch_rows(name, recording, None, [circle], as_patch(picture)[None], [label]))
        progress(recording, number, len(names))
    return pa.concat_tables(parts)
