"""From frame scores to passes and shots, each with its own start, end and confidence."""

import numpy as np
from numpy.typing import NDArray

from throughball.features.video.picture import FPS
from throughball.models.trajectory.scores import HEADS

MIN_CONFIDENCE = 0.5
"""A kick is reported when it is more likely than not."""
_CALIBRATION = 0.8  # a power, from held-out simulated play; the recipe prints how well it holds
_REACH = 2  # frames on each side of a peak whose kick probability belongs to it
_MAX_PASS_FRAMES = 6 * FPS
_HEADS_OF = {"pass": ("kick", "shot", "in_pass"), "shot": ("shot", "kick", "in_shot")}


def find_kicks(scores: NDArray[np.float32], min_confidence: float, kind: str = "pass") -> NDArray[np.float64]:
    """(n, 3) of start frame, end frame (both fractional) and confidence, in time order, for one camera shot.

    `kind` is `pass` or `shot`. Each one's head spreads one unit over the frames around a kick, so its sum near
    a peak is a probability. A kick is whichever kind is the likelier.
    """
    heads = dict(zip(HEADS, np.nan_to_num(scores).T.astype(float), strict=True))
    kick, rival, in_pass = (heads[name] for name in _HEADS_OF[kind])
    arrival = heads["arrival"] * (kind == "pass")
    left, kicks, least = kick.copy(), [], min_confidence ** (1 / _CALIBRATION)
    for peak in np.argsort(-kick, kind="stable"):
        if kick[peak] < least / (2 * _REACH + 1):
            break
        if left[peak]:
            frames = np.arange(max(peak - _REACH, 0), min(peak + _REACH + 1, len(kick)))
            # A second peak two frames away is a first-time pass, and keeps its own share.
            frames = frames[(np.abs(frames - peak) < _REACH) | (kick[frames] <= kick[(frames + peak) // 2])]
            if left[frames].sum() >= max(least, rival[frames[np.abs(frames - peak) < _REACH]].sum()):
                kicks.append(
                    (np.average(frames, weights=left[frames] ** 2), min(left[frames].sum(), 1.0) ** _CALIBRATION)
                )
            left[frames] = 0
    kicks.sort()
    limits = [start for start, _ in kicks[1:]] + [float(len(kick))]
    rows = [(start, _end(start, limit, in_pass, arrival), p) for (start, p), limit in zip(kicks, limits, strict=False)]
    return np.array(rows).reshape(-1, 3)


def _end(start: float, limit: float, in_pass: NDArray[np.float64], arrival: NDArray[np.float64]) -> float:
    """Where the ball is touched again: the flight score's fall, or an arrival, or at the latest the next kick."""
    frames = np.arange(int(start) + 1, min(int(np.ceil(limit)), int(start) + _MAX_PASS_FRAMES, len(in_pass)))
    if len(frames) < 2:
        return min(limit, start + 2)
    flying = np.cumsum(in_pass[frames] - 0.5 * in_pass[frames[:3]].max())
    # A pass that ends in a first-time touch keeps the flight score up, so arrivals also count against going on.
    arrived = np.maximum(np.cumsum(arrival[frames]) - 0.6, 0)
    last = int(frames[np.argmax(flying - np.cumsum(arrived))])
    return limit if last + 1 >= limit else last + 0.5
