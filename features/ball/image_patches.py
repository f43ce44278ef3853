"""Patches from images with ball boxes. The negatives are the strongest circles that aren't the ball."""

import os
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from throughball.errors import InputError
from throughball.features.ball.candidates import cut_patches, distance
from throughball.features.ball.circles import Circle, find_circles
from throughball.features.ball.patch_rows import Label, label_in, patch_rows
from throughball.features.yolo_layout import LabelledFrame
from throughball.plumbing.images import read_image
from throughball.plumbing.progress import Progress
from throughball.plumbing.sheet import Layout, Row, read_rows
from throughball.tables.ball_schemas import BALL_PATCHES

NEGATIVES_PER_IMAGE = 3
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_LAYOUT = Layout(
    {name: name for name in (*_CORNERS, "image", "recording", "label")} | {"filename": "image"},
    required=(*_CORNERS, "image"),
    free_text=("image", "recording"),
)


@dataclass(frozen=True)
class Box:
    where: str
    corners: tuple[float, ...]
    label: Label = "ball"


@dataclass
class BoxedImage:
    path: Path
    recording: str
    boxes: list[Box] = field(default_factory=list)
    in_shares: bool = False
    """The corners are shares of the picture, not pixels."""


def images_in_sheet(path: Path, recording: str) -> list[BoxedImage] | None:
    """None if the file is not a sheet of boxes. A row with no box names an image without a ball."""
    if not (found := read_rows(path, _LAYOUT)):
        return None
    images: dict[str, BoxedImage] = {}
    spellings: dict[str, str] = {}
    for row in found[1]:
        name, corners = _name_on_disk(path.parent, row), [row.number(corner) for corner in _CORNERS]
        # Two spellings of one recording would put it on both sides of the split.
        typed = unicodedata.normalize("NFKC", row.cells.get("recording", "")) or recording
        own = spellings.setdefault(typed.casefold().rstrip("."), typed)
        image = images.setdefault(name, BoxedImage(path.parent / name, own))
        if image.recording != own:
            raise InputError(f"{row.where}: {name} is already in the recording {image.recording}")
        if known := tuple(corner for corner in corners if corner is not None):
            if len(known) < 4 or known[2] <= known[0] or known[3] <= known[1]:
                raise InputError(f"{row.where}: expected xmin below xmax and ymin below ymax")
            box = Box(row.where, known, ("label" in row.cells and label_in(row)) or "ball")
            image.boxes += [box] if all(other.corners != known for other in image.boxes) else []
    return sorted(images.values(), key=lambda image: image.path)


def _name_on_disk(folder: Path, row: Row) -> str:
    """The row's image, relative to `folder`. A Mac may store the accents in a name apart from their letters."""
    typed = row.cells["image"].replace("\\", "/")
    for name in (typed, unicodedata.normalize("NFC", typed), unicodedata.normalize("NFD", typed)):
        if os.path.isfile(folder / name):
            return name
    raise InputError(f"{row.where}: there is no image {folder / typed}")


def image_of_frame(frame: LabelledFrame, recording: str) -> BoxedImage:
    corners = np.hstack([frame.balls[:, :2] - frame.balls[:, 2:] / 2, frame.balls[:, :2] + frame.balls[:, 2:] / 2])
    return BoxedImage(frame.image, recording, [Box(str(frame.image), tuple(box)) for box in corners.tolist()], True)


def image_patches(images: list[BoxedImage], name_of: dict[Path, str], task: str, progress: Progress) -> pa.Table:
    boxed = [_circles(image, read_image(image.path).shape if image.in_shares else None) for image in images]
    radii = [circle.radius for circles in boxed for circle in circles]
    if not radii:
        raise InputError(f"{task}: none of its images has a ball box")
    low, high = np.maximum(np.percentile(radii, [5, 95]).round(), 2).astype(int).tolist()
    parts = [BALL_PATCHES.empty()]
    for number, image in enumerate(images, 1):
        picture = read_image(image.path)
        own = _circles(image, picture.shape)
        circles = find_circles(picture, (low, high), 3 * NEGATIVES_PER_IMAGE + 2 * len(own))
        others = [
            c for c in circles if all(distance(c, o) > c.radius + o.radius for o in own) and _inside(c, picture.shape)
        ]
        others = others[:NEGATIVES_PER_IMAGE]
        labels: list[Label] = [box.label for box in image.boxes]
        labels += ["no_ball"] * len(others)
        patches = cut_patches(picture, own + others)
        parts.append(patch_rows(name_of[image.path], image.recording, None, own + others, patches, labels))
        progress(task, number, len(images))
    return pa.concat_tables(parts)


def _circles(image: BoxedImage, shape: tuple[int, ...] | None) -> list[Circle]:
    circles = []
    for box in image.boxes:
        scale = shape[1::-1] * 2 if shape and image.in_shares else 1
        left, top, right, bottom = np.multiply(box.corners, scale).tolist()
        circle = Circle((left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top) / 2, 0)
        # A ball at the picture's edge may stick out of it, but not by more than half.
        if shape and not (_inside(circle, shape) and circle.radius < max(shape)):
            raise InputError(f"{box.where}: the box lies outside {image.path.name}, which is {shape[1]}×{shape[0]}")
        circles.append(circle)
    return circles


def _inside(circle: Circle, shape: tuple[int, ...]) -> bool:
    return 0 <= circle.x <= shape[1] and 0 <= circle.y <= shape[0]
