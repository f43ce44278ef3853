"""Replays, told by a missing score bug or by the logo wipes around them."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.spans import runs_of
from throughball.features.video.picture import FPS

LONGEST_S = 45
_LEAST_SHOTS = 6
_WIPE_FRAMES = 8
_LEAST_WIPES = 4
_MOST_WIPE_FRAMES = 4000
Flags = NDArray[np.bool_]


def overlay(thumbnails: Sequence[NDArray[np.uint8]]) -> NDArray[np.int8]:
    """The detail that stays put in the top and bottom of a camera shot's grey thumbnails."""
    mean = cv2.resize(
        np.mean(thumbnails[:: len(thumbnails) // 16 + 1], axis=0, dtype=np.float32),
        (160, 90),
        interpolation=cv2.INTER_AREA,
    )
    return np.asarray(np.clip(np.delete(mean - cv2.blur(mean, (5, 5)), np.s_[20:76], axis=0), -127, 127), np.int8)


def signature(small: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A picture's coarse colours, by which a wipe is known when it comes again."""
    return np.asarray(cv2.resize(small, (8, 5), interpolation=cv2.INTER_AREA), np.uint8).ravel()


def find_replays(
    is_wide: Flags,
    camera_shot: NDArray[np.intp],
    signatures: NDArray[np.uint8],
    overlays: NDArray[np.int8],
    overlay_of: NDArray[np.intp],
) -> NDArray[np.float64]:
    """Per frame: 1 in a replay, 0 if live, and NaN if the broadcast gives no sign. `overlay_of` indexes `overlays`."""
    shot_frames = np.bincount(camera_shot)[camera_shot]
    replay = np.full(len(is_wide), np.nan)
    if len(np.unique(camera_shot[is_wide])) >= _LEAST_SHOTS:
        shown = _score_bug(overlays, np.bincount(overlay_of[is_wide], minlength=len(overlays)))[overlay_of]
        replay[shown > 0.6] = 0
        replay[(shown < 0.25) & (shot_frames <= LONGEST_S * FPS)] = 1
    wipes, after = _wipes(signatures, ~is_wide & (shot_frames <= _WIPE_FRAMES)), 0
    # Some broadcasters keep the bug in replays. If it never goes, its presence says nothing.
    has_bug = (replay == 0) & bool(np.any(replay[is_wide] == 1))
    for (start, inside), (outside, stop) in pairwise(wipes):
        if start >= after and 2 * FPS <= outside - inside <= LONGEST_S * FPS and has_bug[inside:outside].mean() < 0.5:
            replay[start:stop], after = 1, stop
    if len(wipes):
        return np.where(replay == 1, 1.0, 0.0)
    return replay if np.any(replay == 1) else np.full(len(is_wide), np.nan)


def _score_bug(overlays: NDArray[np.int8], frames: NDArray[np.intp]) -> NDArray[np.float64]:
    """How much of the largest lasting overlay each of `overlays` has; NaN if none lasts."""
    sample = np.searchsorted(np.cumsum(frames), np.linspace(0, frames.sum() - 1, 101), "right")
    usual = np.median(overlays[sample], axis=0)
    lasting = (np.abs(usual) > 10) & (np.mean(overlays[sample] * np.sign(usual) > 5, axis=0) > 0.6)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.dilate(lasting.astype(np.uint8), np.ones((3, 5), np.uint8))
    )
    # A line across most of the picture is a letterbox or the stand.
    sizes = np.bincount(labels[lasting], minlength=len(boxes)) * (boxes[:, cv2.CC_STAT_WIDTH] < 80)
    if sizes.max() < 20:
        return np.full(len(overlays), np.nan)
    bug = lasting & (labels == sizes.argmax())
    return np.asarray(overlays[:, bug] @ usual[bug] / (usual[bug] @ usual[bug]))


def _wipes(signatures: NDArray[np.uint8], brief: Flags) -> NDArray[np.intp]:
    """The runs of brief pictures that hold one which comes again in several other runs."""
    runs, frames = runs_of(brief), np.flatnonzero(brief & (signatures.std(axis=1) > 15))[:_MOST_WIPE_FRAMES]
    owner, values = np.searchsorted(runs[:, 0], frames, "right") - 1, signatures[frames].astype(np.float32)
    squares = (values**2).sum(axis=1)
    alike = squares[:, None] + squares - 2 * values @ values.T < signatures.shape[1] * 14**2
    recurring = np.unique(owner[np.array([len(set(owner[row])) >= _LEAST_WIPES for row in alike], bool)])
    return np.asarray(runs[recurring[np.diff(runs[recurring]).ravel() <= 2 * _WIPE_FRAMES]])
