"""The tables that follow the ball and the players from frame to frame."""

import pyarrow as pa

from throughball.tables.columns import CAMERA_SHOT, PER_FRAME, VIDEO
from throughball.tables.table import COUNT, FLAG, REAL, TEXT, Column, Table

OBJECT_POSITIONS = Table(
    "object_positions",
    "A frame's Objects Position Vector (PassNet, section 4.2).",
    (
        *PER_FRAME,
        Column(
            "opv",
            pa.list_(REAL),
            "24 values: the ball, then the five closest players, each as is-player, detected, x, y. "
            "x runs right and y down, from -1 to 1. A missing ball is 0, 0, 0, 0 and a missing player 1, 0, 2, 2.",
        ),
    ),
)
KITS = Table(
    "kits",
    "One of the two teams' kits in a camera shot. A video in which two can't be told apart has no rows.",
    (
        VIDEO,
        CAMERA_SHOT,
        Column("is_first", FLAG, "It is the first kit of `base_scores.first_kit`, usually the darker."),
        Column("kit", TEXT, "Its name, as in `passes`."),
        Column("shirt_rgb", COUNT, "The shirts' usual colour, as 0xRRGGBB."),
        Column("shorts_rgb", COUNT, "The shorts', likewise."),
        Column("centre", pa.list_(pa.float64()), "What players are compared with: both colours in weighted CIELAB."),
    ),
)
BALL_TRACK = Table(
    "ball_track",
    "The ball in a frame.",
    (
        *PER_FRAME,
        CAMERA_SHOT,
        Column("state", TEXT, "`seen`, `filled` (interpolated across a gap) or `lost` (no position)."),
        Column("x_px", REAL, "Its centre, from the left."),
        Column("y_px", REAL, "Its centre, from the top."),
        Column("steady_x_px", pa.float64(), "x with the camera's motion removed: as in the camera shot's first frame."),
        Column("steady_y_px", pa.float64(), "y, likewise."),
        Column("confidence", REAL, "The detector's score, where it was seen."),
    ),
)
BASE_SCORES = Table(
    "base_scores",
    "The bundled model's probabilities for a frame.",
    (
        *PER_FRAME,
        Column("kick", REAL, "A pass starts. One pass's probability is spread over the frames around its start."),
        Column("in_pass", REAL, "A pass is under way: the paper's Pass class."),
        Column("arrival", REAL, "A pass ends; spread like `kick`."),
        Column("shot", REAL, "A shot at goal starts; spread like `kick`."),
        Column("in_shot", REAL, "A shot at goal is under way."),
        Column("first_kit", REAL, "The last touch was by the first, usually the darker, of the two kits."),
        Column("completed", REAL, "If a pass is under way, it will reach a teammate."),
    ),
)
