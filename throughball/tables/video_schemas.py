"""The tables that say what became of each video."""

from throughball.tables.columns import VIDEO
from throughball.tables.table import COUNT, REAL, SECONDS, TEXT, Column, Table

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
        Column("player_offset_s", SECONDS, "Add it to the tables' times to get those that a video player shows."),
        Column("width_px", COUNT, "Its width as displayed."),
        Column("height_px", COUNT, "Its height as displayed."),
        Column("match_id", TEXT, "The match that it shows, from sync or from the settings."),
        Column("sync_note", TEXT, "Why it was not synced with any events."),
        Column("passes", COUNT, "Its rows in `passes`, without replays and those out of play."),
        Column("shots", COUNT, "Its rows in `shots`, likewise."),
        Column("wide_share", REAL, "The share of frames with a wide view of the pitch."),
        Column("ball_seen_share", REAL, "The share of those in which the ball was seen."),
        Column("unread_share", REAL, "The share of live play in which the ball was lost or in doubt."),
        Column("placed_share", REAL, "The share of live play, the wide frames outside replays, that has a camera."),
        Column("provider_gap_m", REAL, "The median distance between our start of a synced pass and the provider's."),
        Column(
            "quality",
            TEXT,
            "`ok`; or the totals can't be trusted: `little_wide_view` (under 0.3), `ball_rarely_seen` (under 0.35), "
            "`much_unread` (over a third).",
        ),
    ),
)
EXPORTS = Table(
    "exported_files",
    "A file that was exported for a video.",
    (
        VIDEO,
        Column("format", TEXT, "As in the setting `exports.formats`; `csv` also gives `csv_shots`."),
        Column("path", TEXT, "Under `output/`."),
    ),
)
