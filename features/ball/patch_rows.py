"""Patches as rows of `ball_patches`, and the words that label them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa

from throughball.errors import InputError
from throughball.features.ball.candidates import PATCH_PX, Patches
from throughball.features.ball.circles import Circle
from throughball.plumbing.sheet import Row, plain
from throughball.tables.ball_schemas import BALL_PATCHES

Label = Literal["ball", "no_ball", "occluded"]
LABELS: dict[str, Label] = {
    "ball": "ball", "balls": "ball", "occluded": "occluded",
    "noball": "no_ball", "nonball": "no_ball", "notball": "no_ball", "noballs": "no_ball", "nonballs": "no_ball",
}  # fmt: skip


def label_in(row: Row) -> Label | None:
    word = plain(row.cells["label"])
    if word and word not in LABELS:
        raise InputError(f"{row.where}: expected the label ball, no_ball or occluded, got {row.cells['label'][:40]!r}")
    return LABELS.get(word)


def label_columns(labels: Sequence[Label | None]) -> dict[str, list[str | None]]:
    return {
        "label": ["ball" if label == "occluded" else label for label in labels],
        "occlusion": ["real" if label == "occluded" else "none" for label in labels],
    }


def patch_rows(
    source: str,
    recording: str,
    frame: int | None,
    circles: Sequence[Circle],
    patches: Patches,
    labels: Sequence[Label | None],
) -> pa.Table:
    """One picture's patches."""
    where = source if frame is None else f"{source}#{frame}"
    return BALL_PATCHES.build(
        patch_id=[f"{where}@{circle.x:.0f},{circle.y:.0f}" for circle in circles],
        source=source,
        recording=recording,
        frame=frame,
        x_px=[circle.x for circle in circles],
        y_px=[circle.y for circle in circles],
        radius_px=[circle.radius for circle in circles],
        **label_columns(labels),
        synthetic=False,
        pixels=[patch.tobytes() for patch in patches],
    )


def pixels_of(rows: pa.Table) -> Patches:
    return np.frombuffer(b"".join(rows["pixels"].to_pylist()), np.uint8).reshape(-1, PATCH_PX, PATCH_PX, 3)


def has_ball(rows: pa.Table) -> np.ndarray:
    return np.asarray(rows["label"].to_numpy() == "ball")
