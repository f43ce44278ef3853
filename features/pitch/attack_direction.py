"""Which goal each team attacks.

Defenders keep between their goal and the attackers, so on average a team stands nearer to its own goal than the
other team does.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.frame_tables import is_live_play, scenes
from throughball.features.geometry.kits import Kits
from throughball.features.pitch.markings import Floats
from throughball.features.pitch.pitch_tables import homographies, on_ground, pitch_of
from throughball.features.spans import runs_of
from throughball.features.video.picture import FPS
from throughball.tables.pitch_schemas import ATTACK_DIRECTIONS

_LEAST_PLAYERS = 3
_CLEAR_LEAD_M = 2.0
_BLOCK_FRAMES = 5 * FPS
_CHANGE_OF_ENDS_FRAMES = 40 * FPS
"""Inside a period, the teams are taken to have changed ends only on as much evidence as this many clear frames."""
_LEAST_FRAMES, _LEAST_SHARE = 1.5 * FPS, 0.25


def attack_directions_table(
    frames: pa.Table,
    cameras: pa.Table,
    detections: pa.Table,
    kits: Mapping[int, Kits],
    period_starts_s: Iterable[float],
) -> pa.Table:
    """The rows of `attack_directions`, from the players of each camera shot that has `kits`."""
    to_ground, pitch, live = homographies(cameras), pitch_of(cameras), is_live_play(frames)
    leans: dict[str, Floats] = defaultdict(lambda: np.full(len(frames), np.nan))
    for number, (shot, scene) in enumerate(scenes(frames, detections, kits)):
        if number in kits:
            feet = on_ground(to_ground[shot], scene.feet)
            x_m = np.where(pitch.contains(feet) & live[shot, None], feet[..., 0], np.nan)
            lean = first_kit_leans_right(x_m, scene.sides)
            first, second = kits[number].names
            leans[first][shot], leans[second][shot] = lean, -lean
    video, starts, rows = frames["video"][0].as_py(), [round(start_s * FPS) for start_s in period_starts_s], []
    for kit, own in leans.items():
        directions = attack_directions(own, starts)
        for sign in (1, -1):
            for start_s, end_s in (runs_of(directions == sign) / FPS).tolist():
                rows.append({"video": video, "kit": kit, "start_s": start_s, "end_s": end_s, "attacks_right": sign > 0})
    return pa.Table.from_pylist(rows, ATTACK_DIRECTIONS.schema).sort_by(
        [("start_s", "ascending"), ("kit", "ascending")]
    )


def first_kit_leans_right(x_m: Floats, sides: Floats) -> Floats:
    """For each frame, from 1 if the first kit clearly attacks to the right to -1; NaN if too few players are seen.

    `x_m` and `sides` are (frames, players). A side is positive for the first kit, and negative for the second.
    """
    means = []
    for is_member in (np.isfinite(x_m) & (sides > 0.5), np.isfinite(x_m) & (sides < -0.5)):
        count = is_member.sum(axis=1)
        means.append(np.where(is_member, x_m, 0).sum(axis=1) / np.where(count >= _LEAST_PLAYERS, count, np.nan))
    return np.asarray(np.clip((means[1] - means[0]) / _CLEAR_LEAD_M, -1, 1))


def attack_directions(leans: Floats, period_starts: Iterable[int] = ()) -> Floats:
    """For each frame, 1 if a kit attacks to the right, -1 if to the left, and NaN if that isn't clear.

    `leans` is that kit's evidence in each frame. `period_starts` are frames at which ends may be changed freely.
    """
    directions = np.full(len(leans), np.nan)
    for start, stop in pairwise(sorted({0, len(leans), *np.clip(list(period_starts), 0, len(leans)).tolist()})):
        own = leans[start:stop]
        blocks = np.add.reduceat(np.nan_to_num(own), np.arange(0, len(own), _BLOCK_FRAMES))
        changes = (np.flatnonzero(np.diff(_best_signs(blocks))) + 1) * _BLOCK_FRAMES
        for first, last in pairwise([0, *changes.tolist(), len(own)]):
            total, seen = np.nansum(own[first:last]), np.isfinite(own[first:last]).sum()
            if abs(total) >= max(_LEAST_FRAMES, _LEAST_SHARE * seen):
                directions[start + first : start + last] = np.sign(total)
    return directions


def _best_signs(evidence: Floats) -> NDArray[np.int8]:
    """The signs that agree most with the evidence, at a price for each change, by Viterbi's algorithm."""
    # With two states, it is enough to keep by how much the best path ending in plus leads the best ending in minus.
    leads, lead = np.zeros(len(evidence)), 0.0
    for block, value in enumerate(evidence):
        leads[block] = lead = np.clip(lead, -_CHANGE_OF_ENDS_FRAMES, _CHANGE_OF_ENDS_FRAMES) + value
    signs, sign = np.zeros(len(evidence), np.int8), 1 if lead > 0 else -1
    for block in reversed(range(len(evidence))):
        signs[block] = sign = -sign if sign * leads[block] < -_CHANGE_OF_ENDS_FRAMES else sign
    return signs
