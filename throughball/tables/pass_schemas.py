"""The tables of passes and shots."""

from throughball.tables.columns import MATCH, PERIOD, PROVIDER_FACTS, VIDEO
from throughball.tables.table import FLAG, REAL, SECONDS, TEXT, Column, Table

PASS_CORE = (
    Column("pass_id", TEXT, "Unique among the season's passes and shots. A row that was reviewed keeps it for good."),
    VIDEO,
    Column("start_s", SECONDS, "The kick."),
    Column("end_s", SECONDS, "The next touch. Null for an annotated start whose end nobody found."),
    Column("confidence", REAL, "The model's probability that a pass starts here."),
    Column("model", TEXT, "The model that found it: its name and version."),
)
SHOT_CORE = (
    PASS_CORE[0]._replace(name="shot_id"),
    *(column._replace(description=column.description.replace("a pass", "a shot")) for column in PASS_CORE[1:]),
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
PITCH_PLACES = (
    Column("start_x_m", REAL, "Where it is kicked, in metres from the centre spot toward the right goal."),
    Column("start_y_m", REAL, "The same, toward the far touchline."),
    Column("end_x_m", REAL, "Where it ends: x. For a ball in the air, the place below it."),
    Column("end_y_m", REAL, "The same: y."),
    Column("attacks_right", FLAG, "The kicker's team attacks the goal at positive x."),
)
RESULT = (
    Column("source", TEXT, "`annotated` if a person marked or accepted it, otherwise `detected`."),
    Column("review_status", TEXT, "`unreviewed`; `confirmed` (annotated and detected); `added` (annotated only)."),
    MATCH,
    PERIOD,
    Column("period_s", SECONDS, "`start_s` on the provider's clock: seconds into the period."),
    Column("event_id", TEXT, "The provider's event."),
    Column("kit", TEXT, "The colour of the kicker's shirt, such as `red` or `light blue`."),
    Column("in_play", FLAG, "False before kick-off, at half-time or after the end. Totals and exports leave it out."),
    Column("is_replay", FLAG, "It is shown in a replay. Totals and exports leave it out."),
)

BASE_PASSES = Table("base_passes", "A pass found by the bundled model.", PASS_CORE)
PINNED_PASSES = Table("pinned_passes", "A pass found by the model in `passes.model`, if one is pinned.", PASS_CORE)
BASE_SHOTS = Table("base_shots", "A shot found by the bundled model.", SHOT_CORE)
PASSES = Table("passes", "A pass: the result.", (*PASS_CORE, *RESULT, *PROVIDER_FACTS, *PASS_PLACES, *PITCH_PLACES))
SHOTS = Table("shots", "A shot.", (*SHOT_CORE, *RESULT, *PROVIDER_FACTS[:4], *PASS_PLACES[:4], *PITCH_PLACES))
