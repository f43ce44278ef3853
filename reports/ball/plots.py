"""Recall against occlusion, and galleries of patches, errors and keypoint matches."""

from collections.abc import Mapping

import cv2
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from throughball.features.ball.candidates import PATCH_PX, Patches
from throughball.features.ball.data_set import IS_CLEAR_BALL, IS_LABELLED_TEST, IS_NO_BALL
from throughball.features.ball.descriptors import ENLARGED, PADDING_PX, Local, keypoints
from throughball.features.ball.occlusion import HIDING, KINDS
from throughball.features.ball.patch_rows import pixels_of
from throughball.reports.ball.tables import TITLES
from throughball.reports.figures import BLUE, GREEN, GREY, ORANGE, new_figure, png

_COLOURS = dict(zip(TITLES, ("#56b4e9", BLUE, ORANGE, "#e69f00", GREY, "#cc79a7", GREEN), strict=True))
_ACROSS = 16
_MOST_MATCHES = 8


def plots(comparison: pd.DataFrame, patches: pa.Table, verdicts: pa.Table) -> dict[str, bytes]:
    """PNG images by their captions."""
    test, is_ball = patches.filter(IS_LABELLED_TEST), pc.field("label") == "ball"
    train = patches.filter(pc.field("split") == "train")
    groups = {"Training balls": train.filter(IS_CLEAR_BALL), "Training non-balls": train.filter(IS_NO_BALL)}
    groups |= {
        "Test balls": test.filter(IS_CLEAR_BALL),
        "Test non-balls": test.filter(IS_NO_BALL & ~pc.field("synthetic")),
    }
    groups |= {
        f"Occlusion: {kind}": test.filter(is_ball & (pc.field("occlusion") == kind)) for kind in ("real", *KINDS)
    }
    errors: dict[str, pa.Table] = {}
    for name in ("db3", "brisk", "network"):
        says_ball = verdicts.filter((pc.field("recogniser") == name) & (pc.field("ball_share") > 0.5))["patch_id"]
        said = pc.field("patch_id").isin(says_ball.combine_chunks())
        errors |= {
            f"{TITLES[name]}: missed": test.filter(is_ball & ~said),
            f"{TITLES[name]}: false": test.filter(~is_ball & said),
        }
    hidden = test.filter(is_ball & pc.field("occlusion").isin(["real", *HIDING]))
    return {
        "Balls found, and false positives, against the share hidden by a post, net or limb": _curves(comparison),
        "Patches": _gallery({name: rows for name, rows in groups.items() if len(rows)}),
        "Errors in most draws": _gallery(errors),
        "Keypoint matches from a clear training ball to occluded test balls": _matches(
            _spread(groups["Training balls"], 1)[0], _spread(hidden, 4)
        ),
    }


def _curves(comparison: pd.DataFrame) -> bytes:
    parts = comparison[comparison.subset == "part"]
    own = pd.concat([parts[parts.occlusion == "none"].assign(occlusion_level=0.0), parts[parts.occlusion.isna()]])
    figure, panels = new_figure(11, 4.2, ncols=2, sharey=True)
    for axes, rate, label in zip(
        panels, ("recall", "false_positive_rate"), ("Balls found", "False positives"), strict=True
    ):
        for name, rows in own.groupby("recogniser", sort=False):
            shown = TITLES[name] if rate == "recall" else None
            axes.plot(100 * rows.occlusion_level, 100 * rows[rate], ".-", color=_COLOURS[name], label=shown)
            band = 100 * rows[f"{rate}_low"], 100 * rows[f"{rate}_high"]
            axes.fill_between(100 * rows.occlusion_level, *band, color=_COLOURS[name], alpha=0.08, linewidth=0)
        axes.set(xlabel="Hidden (%)", title=f"{label} (%)", ylim=(0, 102))
    figure.legend(loc="outside upper center", ncols=len(TITLES), frameon=False)
    return png(figure)


def _spread(rows: pa.Table, count: int) -> Patches:
    return pixels_of(rows.take(np.unique(((np.arange(count) + 0.5) * len(rows) / count).astype(int))[: len(rows)]))


def _gallery(groups: Mapping[str, pa.Table]) -> bytes:
    step = PATCH_PX + 3
    sheet = np.full((len(groups) * step, _ACROSS * step, 3), 255, np.uint8)
    for row, rows in enumerate(groups.values()):
        for column, patch in enumerate(_spread(rows, _ACROSS)):
            sheet[row * step :, column * step :][:PATCH_PX, :PATCH_PX] = patch
    figure, axes = new_figure(12.4, 0.1 + 0.63 * len(groups))
    axes.imshow(sheet, aspect="auto")
    names = [f"{name} ({len(rows)})" for name, rows in groups.items()]
    axes.set(xticks=[], yticks=np.arange(len(groups)) * step + PATCH_PX / 2, yticklabels=names, frame_on=False)
    axes.tick_params(length=0)
    return png(figure)


def _matches(clear: NDArray[np.uint8], occluded: Patches) -> bytes:
    """The paper's Figure 3: the closest pairs that choose each other."""
    kinds: tuple[Local, ...] = ("brisk", "sift")
    figure, grid = new_figure(12.4, 3.6, nrows=2, ncols=max(len(occluded), 1), squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for panels, kind in zip(grid, kinds, strict=True):
        mine, my_values = keypoints(clear, kind)
        for axes, patch in zip(panels, occluded, strict=False):
            theirs, their_values = keypoints(patch, kind)
            # On unpacked bits, the L1 distance is Hamming's.
            matcher = cv2.BFMatcher(cv2.NORM_L1 if kind == "brisk" else cv2.NORM_L2, crossCheck=True)
            pairs = sorted(matcher.match(my_values, their_values), key=lambda m: m.distance) if mine and theirs else []
            axes.imshow(np.hstack([clear, np.full((PATCH_PX, 4, 3), 255, np.uint8), patch]), interpolation="bicubic")
            for pair in pairs[:_MOST_MATCHES]:
                ends = (np.array([mine[pair.queryIdx].pt, theirs[pair.trainIdx].pt]) - PADDING_PX) / ENLARGED
                axes.plot(ends[:, 0] + [0, PATCH_PX + 4], ends[:, 1], ".-", color=ORANGE, linewidth=0.9)
            axes.set_title(f"{TITLES[kind]}: {len(mine)} and {len(theirs)} keypoints", fontsize=10)
    return png(figure)
