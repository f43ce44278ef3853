"""The tables that are made from video alone, and the result. docs/tables.md is generated from them."""

import pyarrow as pa

from features.tables.table import COUNT, FLAG, REAL, SECONDS, TEXT, Column, Table

VIDEO = Column("video", TEXT, "The video's key.")
FRAME = Column("frame", COUNT, "The frame's number at 5 fps, from 0.")
TIME = Column("time_s", SECONDS, "The frame's time: `frame` / 5.")
PER_FRAME = (VIDEO, FRAME, TIME)
CAMERA_SHOT = Column("camera_shot", COUNT, "Counts the cuts, and the changes to or from a wide view, so far.")
MATCH = Column("match_id", TEXT, "The provider's match.")
PERIOD = Column("period", COUNT, "1 and 2 are the halves, 3 and 4 extra time, 5 penalties.")
PROVIDER_FACTS = (
    Column("team_id", TEXT, "The provider's id of the team."),
    Column("team", TEXT, "The team's name."),
    Column("player_id", TEXT, "The provider's id of the player."),
    Column("player", TEXT, "The player's name."),
    Column("completed", FLAG, "The pass reached a teammate."),
    Column("is_restart", FLAG, "A throw-in, corner, goal kick or free kick; a kick-off too, except from Wyscout."),
)
PASS_CORE = (
    Column("pass_id", TEXT, "Unique in the season, and the same after a rerun."),
    VIDEO,
    Column("start_s", SECONDS, "The kick."),
    Column("end_s", SECONDS, "The next touch. Null for an annotated start whose end nobody found."),
    Column("confidence", REAL, "The model's probability that a pass starts here."),
    Column("model", TEXT, "The model that found it: its name and version."),
)
PASS_PLACES = tuple(
    Column(f"{name}_{axis}_px", REAL, f"{what}: {axis} in the picture.")
    for name, what in {
        "start": "The ball at `start_s`",
        "end": "The ball at `end_s`",
        "passer": "The feet of the player who kicks it",
        "receiver": "The feet of the player who gets it, of either team",
    }.items()
    for axis in "xy"
)
RESULT = (
    Column("source", TEXT, "Where its start comes from: `detected` or `annotated`."),
    Column("review_status", TEXT, "`unreviewed`; `confirmed` (annotated and detected); `added` (annotated only)."),
    MATCH,
    PERIOD,
    Column("period_s", SECONDS, "`start_s` on the provider's clock: seconds into the period."),
    Column("event_id", TEXT, "The provider's event."),
    Column("kit", TEXT, "The colour of the kicker's shirt, such as `red` or `light blue`."),
    Column("in_play", FLAG, "False before kick-off, at half-time or after the end. Totals and exports leave it out."),
    Column("is_replay", FLAG, "It is shown in a replay. Totals and exports leave it out."),
)

VIDEOS = Table(
    "videos",
    "A video, and whether it was processed.",
    (
        VIDEO,
        Column("path", TEXT, "Its path under the videos folder."),
        Column("content_hash", TEXT, "The file's SHA-256."),
        Column("status", TEXT, "`done` or `failed`."),
        Column("error", TEXT, "Why it failed."),
        Column("duration_s", SECONDS, "How long its picture plays."),
        Column("width_px", COUNT, "Its width as displayed."),
        Column("height_px", COUNT, "Its height as displayed."),
        Column("match_id", TEXT, "The match that it shows, from sync or from the settings."),
        Column("sync_note", TEXT, "Why it was not synced with any events."),
        Column("passes", COUNT, "Its rows in `passes`, without replays and those out of play."),
        Column("shots", COUNT, "Its rows in `shots`, likewise."),
        Column("wide_share", REAL, "The share of frames with a wide view of the pitch."),
        Column("ball_seen_share", REAL, "The share of those in which the ball was seen."),
        Column(
            "quality",
            TEXT,
            "`ok`; or passes will be missing: `little_wide_view` (under 0.3), `ball_rarely_seen` (under 0.35).",
        ),
    ),
)
FRAMES = Table(
    "frames",
    "A frame at 5 fps, with the camera's motion since the frame before.",
    (
        *PER_FRAME,
        Column("picture_s", SECONDS, "When the sampled picture is shown."),
        Column("until_s", SECONDS, "The next frame's time, or the video's end."),
        Column("width_px", COUNT, "The picture's width as displayed."),
        Column("height_px", COUNT, "The picture's height as displayed."),
        CAMERA_SHOT,
        Column("view", TEXT, "`wide`, `close_up`, `off_pitch` (crowd, advert, graphic) or `transition` (a dissolve)."),
        Column("is_replay", FLAG, "Null if the broadcast gives no sign either way."),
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
        Column("shot", REAL, "A shot starts; spread like `kick`."),
        Column("in_shot", REAL, "A shot is under way."),
        Column("first_kit", REAL, "The last touch was by the first, usually the darker, of the two kits."),
        Column("completed", REAL, "If a pass is under way, it will reach a teammate."),
    ),
)
BASE_PASSES = Table("base_passes", "A pass found by the bundled model.", PASS_CORE)
PASSES = Table("passes", "A pass: the result.", (*PASS_CORE, *RESULT, *PROVIDER_FACTS, *PASS_PLACES))
SHOTS = Table(
    "shots",
    "A shot.",
    (
        PASS_CORE[0]._replace(name="shot_id"),
        *(column._replace(description=column.description.replace("a pass", "a shot")) for column in PASS_CORE[1:]),
        *RESULT,
        *PROVIDER_FACTS[:4],
        *PASS_PLACES[:4],
    ),
)
EXPORTS = Table(
    "exported_files",
    "A file that was exported for a video.",
    (VIDEO, Column("format", TEXT, "As in the setting `exports.formats`."), Column("path", TEXT, "Under `output/`.")),
)
