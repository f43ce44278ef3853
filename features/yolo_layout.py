"""Labelled frames in YOLO's layout: a YAML file, `images/` folders, and a text file per image in `labels/`."""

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


@dataclass(frozen=True)
class LabelledFrame:
    """`balls` and `players` are (n, 4): centre x, centre y, width and height, as shares of the picture."""

    image: Path
    balls: NDArray[np.float64]
    players: NDArray[np.float64]

    def read(self) -> NDArray[np.uint8]:
        return read_image(self.image)


@dataclass(frozen=True)
class Dataset:
    train: list[LabelledFrame]
    valid: list[LabelledFrame]


def load_dataset(path: Path) -> Dataset:
    """For training a detector, which needs both balls and players."""
    frames = read_frames(path)
    for kind in ("ball", "player"):
        if not any(len(getattr(frame, f"{kind}s")) for frame in frames["train"]):
            raise InputError(f"{path}: the training frames have no box of a class named like '{kind}'")
    return Dataset(frames["train"], frames["val"])


def label_file(image: Path) -> Path:
    before, folder, after = image.as_posix().rpartition("/images/")
    return Path(f"{before}/labels/{after}" if folder else after).with_suffix(".txt")


def read_frames(path: Path) -> dict[str, list[LabelledFrame]]:
    try:
        spec = yaml.safe_load(read_text(path, MAX_TEXT_MB))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {error}") from error
    if not isinstance(spec, dict) or not spec.get("train") or not isinstance(spec.get("names"), list | dict):
        raise InputError(f"{path}: expected `train` (a folder of images) and `names` (the classes)")
    names = spec["names"] if isinstance(spec["names"], dict) else dict(enumerate(spec["names"]))
    kinds = {str(number): kind_of(name) if isinstance(name, str) else None for number, name in names.items()}
    return {split: [_read_labels(image, kinds) for image in _images(path, spec, split)] for split in ("train", "val")}


def _images(path: Path, spec: dict[str, Any], split: str) -> list[Path]:
    entries = spec.get(split) or []
    root = path.parent / str(spec.get("path") or ".")
    found: list[Path] = []
    for entry in entries if isinstance(entries, list) else [entries]:
        if not isinstance(entry, str):
            raise InputError(f"{path}: `{split}` must be a folder, or a list of folders")
        # Roboflow's exports say ../train/images for a folder beside the YAML file.
        place = root / entry if (root / entry).exists() else root / entry.removeprefix("../")
        if place.is_file():
            files = [place.parent / line.strip() for line in read_text(place, MAX_TEXT_MB).splitlines() if line.strip()]
        else:
            files = sorted(place.rglob("*"))
        images = [f for f in files if f.suffix.lower() in IMAGE_ENDINGS and not f.name.startswith(".")]
        if not images:
            raise InputError(f"{path}: `{split}` names {place}, which holds no images")
        if missing := [image for image in images if not image.is_file()]:
            raise InputError(f"{place}: lists {missing[0]}, which does not exist")
        found += images
    return found


def _read_labels(image: Path, kinds: dict[str, Kind | None]) -> LabelledFrame:
    path = label_file(image)
    boxes: dict[Kind | None, list[list[float]]] = {"ball": [], "player": [], None: []}
    # By YOLO's convention, an image without a label file shows nothing of interest.
    for number, line in enumerate(read_text(path, MAX_TEXT_MB).splitlines() if path.exists() else [], 1):
        if not (fields := line.split()):
            continue
        try:
            box = [float(field.replace(",", ".")) for field in fields[1:]]
        except ValueError:
            box = []
        if fields[0] not in kinds or len(box) != 4 or not all(-0.01 <= value <= 1.01 for value in box):
            raise InputError(
                f"{path}, line {number}: expected a class number from `names`, then x, y, width and height "
                f"from 0 to 1, separated by spaces; got {line[:80]!r}"
            )
        if min(box[2:]) > 0:
            boxes[kinds[fields[0]]].append(box)
    return LabelledFrame(image, np.array(boxes["ball"]).reshape(-1, 4), np.array(boxes["player"]).reshape(-1, 4))
