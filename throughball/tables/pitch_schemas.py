"""The tables that tie the picture to the pitch."""

import pyarrow as pa

from throughball.tables.columns import PER_FRAME, VIDEO
from throughball.tables.table import FLAG, REAL, SECONDS, TEXT, Column, Table

PITCH_MARKINGS = Table(
    "markings",
    "What the pitch network saw in a frame. It looks at every third frame.",
    (
        *PER_FRAME,
        Column("x_px", pa.list_(REAL), "Up to 128 points on the pitch's markings, from the left."),
        Column("y_px", pa.list_(REAL), "The same points, from the top."),
        Column("marking", pa.list_(TEXT), "The marking that each is on, such as `touchline` or `penalty_arc`."),
        Column("guess_x_px", pa.list_(REAL), "24 points spread over the pitch; none if no full-size pitch is in view."),
        Column("guess_y_px", pa.list_(REAL), "The same points, from the top."),
        Column("guess_x_m", pa.list_(REAL), "Roughly where each is on a pitch of 105 × 68 m: x."),
        Column("guess_y_m", pa.list_(REAL), "The same: y."),
        Column("guess_error_m", pa.list_(REAL), "How far off the network expects each guess to be."),
    ),
)
CAMERAS = Table(
    "cameras",
    "A frame's view of the pitch. Where the picture doesn't fix the camera, all that describes it is null.",
    (
        *PER_FRAME,
        Column(
            "homography",
            pa.list_(pa.float64()),
            "Nine numbers, row by row, from (`x_px`, `y_px`, 1) to metres. The third result is positive on the ground.",
        ),
        Column(
            "error_m", REAL, "In nine frames of ten, places on the visible pitch are off by less than this on average."
        ),
        Column(
            "source",
            TEXT,
            "What it rests on: `markings` that the network found, or the user's `landmarks`.",
        ),
        Column("camera_x_m", REAL, "Where the camera stands: x. Most replays are from another place than live play."),
        Column("camera_y_m", REAL, "The same: y."),
        Column("camera_height_m", REAL, "Its height above the pitch."),
        Column("pitch_length_m", REAL, "The pitch's length, from the settings. It is never null."),
        Column("pitch_width_m", REAL, "Its width, likewise."),
    ),
)
ATTACK_DIRECTIONS = Table(
    "attack_directions",
    "A stretch of video in which the team in one kit attacks one goal. Where that isn't clear, there is no row.",
    (
        VIDEO,
        Column("kit", TEXT, "The team's kit, as in `passes`."),
        Column("start_s", SECONDS, "Where the stretch starts."),
        Column("end_s", SECONDS, "Where it ends."),
        Column("attacks_right", FLAG, "The team attacks the goal at positive x."),
    ),
)
