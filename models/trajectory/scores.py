"""The scores that a pass model gives each frame. The table `base_scores` says what each one means."""

import numpy as np
from numpy.typing import NDArray

HEADS = ("kick", "in_pass", "arrival", "shot", "in_shot", "first_kit", "completed")
IN_PASS = HEADS.index("in_pass")
FIRST_KIT = HEADS.index("first_kit")
COMPLETED = HEADS.index("completed")


def moments(at: NDArray[np.float64], frames: int) -> NDArray[np.float64]:
    """Return what the kick, arrival and shot heads learn: each moment's unit, shared by the two frames around it."""
    before = np.floor(at).astype(int)
    index, mass = np.r_[before, before + 1], np.r_[1 - (at - before), at - before]
    inside = (index >= 0) & (index < frames)
    return np.minimum(np.bincount(index[inside], mass[inside], frames), 1.0)
