"""From every source's patches to `ball_patches`: reviewed labels, splits by recording, and occluded copies."""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from throughball.errors import InputError
from throughball.features.ball.occlusion import KINDS, LEVELS, SQUASH_LEVELS, occlude
from throughball.features.ball.patch_rows import Label, has_ball, label_columns, label_in, pixels_of
from throughball.plumbing.sheet import Layout, read_rows
from throughball.tables.ball_schemas import BALL_PATCHES

TRAINING_EXAMPLES = 50
"""Of each class, as in the paper."""
MOST_OCCLUDED_ORIGINALS = 2000
IS_CLEAR_BALL = (pc.field("label") == "ball") & (pc.field("occlusion") == "none")
IS_NO_BALL = pc.field("label") == "no_ball"
IS_LABELLED_TEST = (pc.field("split") == "test") & pc.field("label").is_valid()
_REVIEW = Layout({"patchid": "patch_id", "label": "label"}, ("patch_id", "label"), ("patch_id",))


def read_reviewed_labels(path: Path) -> dict[str, Label]:
    """The review page's labels, by patch id."""
    if not path.exists():
        return {}
    if not (found := read_rows(path, _REVIEW)):
        raise InputError(f"{path}: found no header with `patch_id` and `label`")
    return {row.cells["patch_id"].removeprefix("'"): label for row in found[1] if (label := label_in(row))}


def ball_patches_table(parts: list[pa.Table], reviewed: Mapping[str, Label], train: Sequence[str]) -> pa.Table:
    rows = pa.concat_tables([BALL_PATCHES.empty(), *parts])
    ids = rows["patch_id"].to_pylist()
    is_reviewed = pa.array([name in reviewed for name in ids], pa.bool_())
    own = label_columns([reviewed.get(name) for name in ids])
    rows = _with(rows, **{name: pc.if_else(is_reviewed, pa.array(own[name], pa.string()), rows[name]) for name in own})
    recordings = sorted(rows["recording"].unique().to_pylist())
    if unknown := [name for name in train if name not in recordings]:
        raise InputError(f"ball.train names {unknown[0]!r}, but the recordings are {', '.join(recordings)}")
    trains = pc.is_in(rows["recording"], pa.array(train or _first_enough(rows, recordings), pa.string()))
    rows = _with(rows, split=pc.if_else(trains, "train", "test"))
    return pa.concat_tables(
        [rows, *_occluded_copies(rows.filter(IS_LABELLED_TEST & (pc.field("occlusion") == "none")))]
    )


def training_pool(rows: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The clear balls and the non-balls that a training set is drawn from."""
    train = rows.filter(pc.field("split") == "train")
    balls, others = train.filter(IS_CLEAR_BALL), train.filter(IS_NO_BALL)
    if min(len(balls), len(others)) < TRAINING_EXAMPLES:
        raise InputError(
            f"the training recordings ({', '.join(train['recording'].unique().to_pylist()) or 'none'}) have "
            f"{len(balls)} clear balls and {len(others)} non-balls; {TRAINING_EXAMPLES} of each are needed. "
            "Label more with `throughball review`, or name other recordings in the setting ball.train"
        )
    return balls, others


def test_set(rows: pa.Table) -> pa.Table:
    test = rows.filter(IS_LABELLED_TEST)
    if len(test["label"].unique()) < 2:
        names = rows.filter(pc.field("split") == "test")["recording"].unique().to_pylist()
        raise InputError(
            f"the test recordings ({', '.join(names)}) need both balls and non-balls; label some"
            if names
            else "every recording is used for training; add another to test on"
        )
    return test


def _first_enough(rows: pa.Table, recordings: list[str]) -> list[str]:
    """The first labelled recordings by name that together hold a training set."""
    balls, others = (Counter(rows.filter(kind)["recording"].to_pylist()) for kind in (IS_CLEAR_BALL, IS_NO_BALL))
    chosen: list[str] = []
    for name in recordings:
        if min(sum(counts[own] for own in chosen) for counts in (balls, others)) < TRAINING_EXAMPLES:
            chosen += [name] if balls[name] or others[name] else []
    return chosen


def _occluded_copies(rows: pa.Table) -> list[pa.Table]:
    """Each kind once for each patch, balls and non-balls alike, at a level that its id decides."""
    rows = rows.take(np.arange(0, len(rows), -(-len(rows) // MOST_OCCLUDED_ORIGINALS) or 1))
    pixels, copies = pixels_of(rows), []
    pieces = pixels[~has_ball(rows)]
    for kind in KINDS if len(pieces) else ():
        ids = [f"{name}+{kind}" for name in rows["patch_id"].to_pylist()]
        streams = [np.random.default_rng(zlib.crc32(name.encode())) for name in ids]
        levels = [float(rng.choice(SQUASH_LEVELS if kind == "squash" else LEVELS)) for rng in streams]
        made = [occlude(p, kind, x, pieces, rng).tobytes() for p, x, rng in zip(pixels, levels, streams, strict=True)]
        copies.append(_with(rows, patch_id=ids, occlusion=kind, occlusion_level=levels, synthetic=True, pixels=made))
    return copies


def _with(rows: pa.Table, **columns: object) -> pa.Table:
    return BALL_PATCHES.build(**dict(zip(rows.column_names, rows.columns, strict=True)) | columns)
