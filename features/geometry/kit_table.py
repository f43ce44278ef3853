"""A video's kits: fitted once for each camera shot, and stored in `kits` for every later step."""

import math

import numpy as np
import pyarrow as pa

from throughball.features.geometry.frame_tables import Players, camera_shots, is_live_play
from throughball.features.geometry.kits import Kits, as_colours, as_points
from throughball.tables.track_schemas import KITS

_SAMPLE = 5000


def fit_kits(frames: pa.Table, detections: pa.Table) -> dict[int, Kits]:
    """Return each camera shot's kits by its number; none at all if the live play doesn't show two."""
    players = Players.of(detections)
    sample = np.arange(0, len(players.frames), len(players.frames) // _SAMPLE + 1)
    is_play = is_live_play(frames)
    sample = sample[is_play[players.frames[sample]]]
    height_px = float(np.median(players.heights[sample])) if len(sample) else math.inf
    usual = Kits.fit(as_points(players.colours[sample]), height_px)
    if usual is None:
        return {}
    # A close-up or a replay keeps the usual kits: its few, large players would give others, under other names.
    return {
        number: usual.in_camera_shot(as_points(players.within(rows).colours), height_px)
        if is_play[rows.start]
        else usual
        for number, rows in enumerate(camera_shots(frames))
    }


def kits_table(frames: pa.Table, kits: dict[int, Kits]) -> pa.Table:
    if not kits:
        return KITS.empty()
    centres = np.concatenate([own.centres for own in kits.values()])
    shirts, shorts = as_colours(centres).T
    return KITS.build(
        video=frames["video"][0].as_py(),
        camera_shot=np.repeat(list(kits), 2),
        is_first=[True, False] * len(kits),
        kit=[name for own in kits.values() for name in own.names],
        shirt_rgb=shirts,
        shorts_rgb=shorts,
        centre=centres,
    )


def stored_kits(kits: pa.Table) -> dict[int, Kits]:
    """Return what `fit_kits` gave for the video of these rows."""
    rows = kits.to_pylist()
    return {
        first["camera_shot"]: Kits(np.array([first["centre"], second["centre"]]), (first["kit"], second["kit"]))
        for first, second in zip(rows[::2], rows[1::2], strict=True)
    }
