"""From frame scores to passes and shots at goal, each with its own start, end and confidence."""

from bisect import bisect
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.scene import Floats
from throughball.features.video.picture import FPS
from throughball.models.trajectory.scores import HEADS

KickKind = Literal["pass", "shot"]
MIN_CONFIDENCE = 0.5
"""A kick is reported when it is more likely than not."""
_REACH = 2  # frames on each side of a peak whose kick probability belongs to it
_MAX_FLIGHT_FRAMES = 6 * FPS
_FLYING_SHARE = 0.5  # of the flight score just after the kick; below it, the ball has stopped flying
_ARRIVED_SUM = 0.6
_FLIGHT_HEADS = {"pass": "in_pass", "shot": "in_shot"}
_SAME_KICK_FRAMES = 2  # a pass and a shot that start closer than this are one kick
_Peak = tuple[float, float]
"""A kick's fractional frame, and its summed score."""


def kicks_by_camera_shot(
    scores: NDArray[np.float32], camera_shots: list[slice], min_confidence: float, kind: KickKind, power: float
) -> Floats:
    """Return a whole video's kicks, as `find_kicks` gives them. None spans a cut."""
    found = []
    for rows in camera_shots:
        kicks = find_kicks(scores[rows], min_confidence, kind, power)
        kicks[:, :2] += rows.start
        found.append(kicks)
    return np.concatenate(found)


def find_kicks(scores: NDArray[np.float32], min_confidence: float, kind: KickKind = "pass", power: float = 1) -> Floats:
    """Return (n, 3) of start frame, end frame (both fractional) and confidence, in time order, for one camera shot.

    Each kind's head spreads one unit over the frames around a kick, so its sum near a peak is a probability;
    `power` is the model's calibration of that sum. A kick is whichever kind is the likelier, and never both.
    """
    heads = dict(zip(HEADS, np.nan_to_num(scores).T.astype(float), strict=True))
    flight = heads[_FLIGHT_HEADS[kind]]
    arrival = heads["arrival"] if kind == "pass" else np.zeros(len(scores))
    peaks = _peaks_by_kind(heads["kick"], heads["shot"], min_confidence ** (1 / power))[kind]
    limits = [start for start, _ in peaks[1:]] + [float(len(scores))]
    rows = [
        (start, _end(start, limit, flight, arrival), min(total, 1.0) ** power)
        for (start, total), limit in zip(peaks, limits, strict=False)
    ]
    return np.array(rows, float).reshape(-1, 3)


def _peaks_by_kind(pass_head: Floats, shot_head: Floats, least: float) -> dict[KickKind, list[_Peak]]:
    """Return the passes that reach `least`, and the shots that do so together with the pass head, in time order.

    The model often divides a sure kick between the two kinds. Such a shot keeps its own, lower score.
    """
    faintest = min(least, MIN_CONFIDENCE) / 4  # so that the kinds exclude each other whatever each is asked for
    passes, shots = _peaks(pass_head, shot_head, faintest), _peaks(shot_head, pass_head, faintest)
    return {
        "pass": [peak for peak in passes if peak[1] >= least and not _is_outscored(peak, shots)],
        "shot": [
            (frame, total)
            for frame, total in shots
            if total + _around(pass_head, round(frame)) >= least and not _is_outscored((frame, total), passes)
        ],
    }


def _is_outscored(peak: _Peak, rivals: list[_Peak]) -> bool:
    """Say whether a likelier kick of the other kind starts at the same moment. `rivals` are in time order."""
    first, stop = (bisect(rivals, (peak[0] + side * _SAME_KICK_FRAMES,)) for side in (-1, 1))
    return any(total >= peak[1] for _, total in rivals[first:stop])


def _around(head: Floats, frame: int) -> float:
    return float(head[max(frame - 1, 0) : frame + 2].sum())


def _peaks(kick: Floats, rival: Floats, least: float) -> list[_Peak]:
    """Return, in time order, each peak that reaches `least` and beats its rival's score around it."""
    unspent, peaks = kick.copy(), []
    for peak in np.argsort(-kick, kind="stable"):
        if kick[peak] < least / (2 * _REACH + 1):
            break
        if not unspent[peak]:
            continue
        frames = np.arange(max(peak - _REACH, 0), min(peak + _REACH + 1, len(kick)))
        is_close = np.abs(frames - peak) < _REACH
        # A second peak two frames away is a first-time pass, and keeps its own share.
        own = frames[is_close | (kick[frames] <= kick[(frames + peak) // 2])]
        total = unspent[own].sum()
        if total >= max(least, _around(rival, int(peak))):
            peaks.append((np.average(own, weights=unspent[own] ** 2), total))
        unspent[own] = 0
    return sorted(peaks)


def _end(start: float, limit: float, flight: Floats, arrival: Floats) -> float:
    """Return the next touch's frame: the flight score's fall, or an arrival, or at the latest the next kick."""
    frames = np.arange(int(start) + 1, min(int(np.ceil(limit)), int(start) + _MAX_FLIGHT_FRAMES, len(flight)))
    if len(frames) < 2:
        return min(limit, start + 2)
    flying = np.cumsum(flight[frames] - _FLYING_SHARE * flight[frames[:3]].max())
    # A pass that ends in a first-time touch keeps the flight score up, so arrivals also count against going on.
    arrived = np.maximum(np.cumsum(arrival[frames]) - _ARRIVED_SUM, 0)
    last = int(frames[np.argmax(flying - np.cumsum(arrived))])
    return limit if last + 1 >= limit else last + 0.5
