"""The table of providers' events."""

from throughball.tables.columns import MATCH, PERIOD, PROVIDER_FACTS
from throughball.tables.table import REAL, SECONDS, TEXT, Column, Table

EVENT_ID = Column("event_id", TEXT, "The provider's event.")
EVENT_TIME = Column("period_s", SECONDS, "The provider's time for it: seconds into the period.")

EVENTS = Table(
    "events",
    "A provider's event.",
    (
        MATCH,
        PERIOD,
        EVENT_TIME,
        EVENT_ID,
        Column("kind", TEXT, "`pass` (restarts too), `shot` or `other` (own goals too)."),
        *PROVIDER_FACTS,
        Column("type", TEXT, "The provider's name or code for it."),
        Column("subtype", TEXT, "`own_goal`, a restart such as `throw_in`, or the provider's finer names."),
        Column("x_pct", REAL, "Where it starts: 0 at the team's own goal line, 100 at the other."),
        Column("y_pct", REAL, "0 at the team's left touchline, 100 at its right."),
        Column("end_x_pct", REAL, "Where a pass ends."),
        Column("end_y_pct", REAL, "Where a pass ends."),
        Column("provider", TEXT, "`wyscout`, or another's name in the setting `providers`."),
    ),
)
