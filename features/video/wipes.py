"""Logo wipes: the brief graphic that a broadcaster plays, always the same, on the way into a replay and out of it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.spans import runs_of

_WIPE_FRAMES = 8
_LEAST_WIPES = 4
_MOST_FRAMES_COMPARED = 4000
_LEAST_CONTRAST = 15  # a fade to black comes again too
_SAME_PICTURE_LEVELS = 14


def signature(small: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return a picture's coarse colours, by which a wipe is known when it comes again."""
    return np.asarray(cv2.resize(small, (8, 5), interpolation=cv2.INTER_AREA), np.uint8).ravel()


def find_wipes(
    is_wide: NDArray[np.bool_], camera_shot: NDArray[np.intp], signatures: NDArray[np.uint8]
) -> NDArray[np.intp]:
    """Return (n, 2): the first frame of each wipe, and the frame after its last.

    A wipe is a run of brief camera shots, not wide, with a picture that comes again in several other runs.
    """
    is_brief = ~is_wide & (np.bincount(camera_shot)[camera_shot] <= _WIPE_FRAMES)
    runs = runs_of(is_brief)
    frames = np.flatnonzero(is_brief & (signatures.std(axis=1) > _LEAST_CONTRAST))[:_MOST_FRAMES_COMPARED]
    run_of, values = np.searchsorted(runs[:, 0], frames, "right") - 1, signatures[frames].astype(np.float32)
    squares = (values**2).sum(axis=1)
    is_alike = squares[:, None] + squares - 2 * values @ values.T < signatures.shape[1] * _SAME_PICTURE_LEVELS**2
    recurring = np.unique(run_of[np.array([len(set(run_of[row])) >= _LEAST_WIPES for row in is_alike], bool)])
    return np.asarray(runs[recurring[np.diff(runs[recurring]).ravel() <= 2 * _WIPE_FRAMES]])
