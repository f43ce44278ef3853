"""Columns that several tables share."""

from throughball.tables.table import COUNT, FLAG, SECONDS, TEXT, Column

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
