"""The tables that come from decoding a video."""

import pyarrow as pa

from throughball.tables.columns import CAMERA_SHOT, PER_FRAME
from throughball.tables.table import COUNT, FLAG, REAL, SECONDS, TEXT, Column, Table

FRAMES = Table(
    "frames",
    "A frame at 5 fps, with the camera's motion since the frame before: none at a cut, or if a close-up hides it.",
    (
        *PER_FRAME,
        Column("picture_s", SECONDS, "When the sampled picture is shown."),
        Column("until_s", SECONDS, "The next frame's time, or the video's end."),
        Column("player_offset_s", SECONDS, "The time that a video player shows at the tables' time 0."),
        Column("width_px", COUNT, "The picture's width as displayed."),
        Column("height_px", COUNT, "The picture's height as displayed."),
        CAMERA_SHOT,
        Column("view", TEXT, "`wide`, `close_up`, `off_pitch` (crowd, advert, graphic) or `transition` (a dissolve)."),
        Column("is_replay", FLAG, "Null unless the broadcast gives sure signs either way."),
        Column("zoom", REAL, "The factor by which still things grew, about the top left corner."),
        Column("roll_rad", REAL, "The angle by which they turned clockwise, about that corner."),
        Column("pan_x_px", REAL, "How far they then moved to the right."),
        Column("pan_y_px", REAL, "How far they then moved down."),
        Column(
            "grass_top", pa.list_(REAL), "In nine upright strips, where the grass begins, as a share of the height."
        ),
    ),
)
EMBEDDINGS = Table(
    "embeddings",
    "A frame's ResNet18 features (PassNet, section 4.1).",
    (*PER_FRAME, Column("embedding", pa.list_(REAL), "The 512 pooled features of the 352×240 RGB picture.")),
)
DETECTIONS = Table(
    "detections",
    "A ball candidate or a player in a frame.",
    (
        *PER_FRAME,
        Column("kind", TEXT, "`ball` (at most 8 a frame) or `player` (at most 40, with keepers and referees)."),
        Column("x_px", REAL, "The box's centre, from the left."),
        Column("y_px", REAL, "The box's centre, from the top."),
        Column("width_px", REAL, "The box's width. Our own detector gives every ball one nominal size."),
        Column("height_px", REAL, "The box's height."),
        Column("confidence", REAL, "The detector's score, from 0 to 1."),
        Column("shirt_rgb", COUNT, "A player's shirt colour, as 0xRRGGBB."),
        Column("shorts_rgb", COUNT, "That of the shorts."),
    ),
)
