"""Labelled frames in YOLO's layout: a YAML file, `images/` folders, and a text file per image in `labels/`."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from throughball.errors import InputError
from throughball.features.geometry.detections import Kind, kind_of
from throughball.plumbing.files import read_text
from throughball.plumbing.images import IMAGE_ENDINGS, read_image

MAX_TEXT_MB = 20
_SLACK = 0.01
"""Labelling tools round, and so leave shares a little outside 0 to 1."""


@dataclass(frozen=True)
class LabelledFrame:
    """`balls` and `players` are (n, 4): centre x, centre y, width and height, as shares of the picture."""

    image: Path
    balls: NDArray[np.float64]
    players: NDArray[np.float64]
    label_file: Path | None = None

    def read(self) -> NDArray[np.uint8]:
        return read_image(self.image)


@dataclass(frozen=True)
class Dataset:
    train: list[LabelledFrame]
    valid: list[LabelledFrame]


def load_dataset(path: Path) -> Dataset:
    """Read a data set for training a detector, which needs both balls and players."""
    frames = read_frames(path)
    for kind in ("ball", "player"):
        if not any(len(getattr(frame, f"{kind}s")) for frame in frames["train"]):
            raise InputError(f"{path}: the training frames have no box of a class named like '{kind}'")
    return Dataset(frames["train"], frames["val"])


def label_file(image: Path) -> Path:
    """Where an image's boxes are: below `labels/` for one below `images/`, and otherwise beside it."""
    before, folder, after = image.as_posix().rpartition("/images/")
    return Path(f"{before}/labels/{after}" if folder else after).with_suffix(".txt")


def read_frames(path: Path) -> dict[str, list[LabelledFrame]]:
    """The `train` and `val` frames of the data set that a YAML file describes."""
    try:
        spec = yaml.safe_load(read_text(path, MAX_TEXT_MB))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {error}") from error
    if not isinstance(spec, dict) or not spec.get("train") or not isinstance(spec.get("names"), list | dict):
        raise InputError(f"{path}: expected `train` (a folder of images) and `names` (the classes)")
    names = spec["names"] if isinstance(spec["names"], dict) else dict(enumerate(spec["names"]))
    kinds = {
        str(number): kind_of(unicodedata.normalize("NFKC", name)) if isinstance(name, str) else None
        for number, name in names.items()
    }
    return {split: _labelled(path, split, _images(path, spec, split), kinds) for split in ("train", "val")}


def _images(path: Path, spec: dict[str, Any], split: str) -> list[Path]:
    """The images in the folders or lists that the YAML file names for a split."""
    entries = spec.get(split) or []
    root = path.parent / str(spec.get("path") or ".").replace("\\", "/")
    found: list[Path] = []
    for entry in entries if isinstance(entries, list) else [entries]:
        if not isinstance(entry, str):
            raise InputError(f"{path}: `{split}` must be a folder, or a list of folders")
        name = entry.replace("\\", "/")
        # Roboflow's exports say ../train/images for a folder beside the YAML file.
        source = root / name if (root / name).exists() else root / name.removeprefix("../")
        if source.is_file():
            lines = read_text(source, MAX_TEXT_MB).replace("\\", "/").splitlines()
            files = [source.parent / line.strip() for line in lines if line.strip()]
        else:
            files = sorted(source.rglob("*"))
        images = [f for f in files if f.suffix.lower() in IMAGE_ENDINGS and not f.name.startswith(".")]
        if not images:
            raise InputError(f"{path}: `{split}` names {source}, which holds no images")
        if missing := [image for image in images if not image.is_file()]:
            raise InputError(f"{source}: lists {missing[0]}, which does not exist")
        found += images
    return found


def _labelled(path: Path, split: str, images: list[Path], kinds: dict[str, Kind | None]) -> list[LabelledFrame]:
    """By YOLO's convention, an image without a label file shows nothing of interest. But not every image does."""
    wanted = [label_file(image) for image in images]
    present = {_loosely(own): own for folder in {own.parent for own in wanted} for own in folder.glob("*")}
    files = [own if own.exists() else present.get(_loosely(own)) for own in wanted]
    if images and not any(files):
        raise InputError(f"{path}: no image of `{split}` has a label file, such as {wanted[0]}")
    return [_read_frame(image, file, kinds) for image, file in zip(images, files, strict=True)]


def _loosely(path: Path) -> str:
    """A path as a Mac's disk compares it."""
    return unicodedata.normalize("NFC", str(path)).casefold()


def _read_frame(image: Path, labels: Path | None, kinds: dict[str, Kind | None]) -> LabelledFrame:
    boxes: dict[Kind | None, list[list[float]]] = {"ball": [], "player": [], None: []}
    for number, line in enumerate(read_text(labels, MAX_TEXT_MB).splitlines() if labels else [], 1):
        if not (fields := line.replace(",", ".").split()):
            continue
        class_number, box = re.sub(r"\.0*$", "", fields[0]), _box(fields[1:])
        if class_number not in kinds or box is None:
            raise InputError(
                f"{labels}, line {number}: expected a class number from `names`, then x, y, width and height "
                f"from 0 to 1, separated by spaces; got {line[:80]!r}"
            )
        if min(box[2:]) > 0:
            boxes[kinds[class_number]].append(box)
    balls, players = (np.array(own).reshape(-1, 4) for own in (boxes["ball"], boxes["player"]))
    return LabelledFrame(image, balls, players, labels)


def _box(fields: list[str]) -> list[float] | None:
    """A line's box, or the box around its outline of three or more points. None if it has neither."""
    try:
        values = [float(field) for field in fields]
    except ValueError:
        return None
    if len(values) < 4 or len(values) % 2 or not all(-_SLACK <= value <= 1 + _SLACK for value in values):
        return None
    if len(values) == 4:
        return values
    points = np.reshape(values, (-1, 2))
    low, high = points.min(axis=0), points.max(axis=0)
    return [*((low + high) / 2), *(high - low)]
