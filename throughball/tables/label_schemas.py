"""The tables that join providers' events and people's annotations to the video."""

import pyarrow as pa

from throughball.tables.columns import MATCH, PER_FRAME, PERIOD, PROVIDER_FACTS, VIDEO
from throughball.tables.event_schemas import EVENT_ID, EVENT_TIME
from throughball.tables.table import FLAG, REAL, SECONDS, TEXT, Column, Table

DETECTED_PASS = Column("pass_id", TEXT, "The row of `base_passes` or `base_shots` that it was matched with.")
LABEL_SOURCE = Column(
    "source",
    TEXT,
    "`annotated` by a person; `accepted`: the model's pass, which a person confirmed; or `synced`: it rests on our "
    "detections. Null if the label is unknown.",
)
LABEL_BASIS = Column(
    "basis",
    TEXT,
    "The figures that the label counts in: `accuracy` if it owes nothing to the model, otherwise `agreement`.",
)

PERIODS = Table(
    "periods",
    "A stretch of video that shows one period of a match without a break.",
    (
        VIDEO,
        Column("start_s", SECONDS, "Where the stretch starts."),
        Column("end_s", SECONDS, "Where it ends."),
        MATCH,
        PERIOD,
        Column("offset_s", SECONDS, "Video time minus the provider's `period_s`."),
        Column("source", TEXT, "Where the offset comes from: `detected`, `annotated` or `settings`."),
        Column(
            "evidence", REAL, "For a detected offset: its log likelihood ratio, less what a search finds by chance."
        ),
        Column("reaches_start", FLAG, "It shows the period's first event."),
        Column("reaches_end", FLAG, "It shows the period's last event."),
    ),
)
ALIGNMENT = Table(
    "alignment",
    "A provider's pass or shot placed in the video, or an annotation that has no event.",
    (
        VIDEO,
        Column("kind", TEXT, "`pass`, `shot` or `not_pass`. An annotation overrules the provider."),
        Column("start_s", SECONDS, "The kick."),
        Column("end_s", SECONDS, "The next touch, if it is known."),
        Column("source", TEXT, "`annotated` if a person marked or accepted it, `detected`, or `clock` alone."),
        Column("end_source", TEXT, "Where `end_s` comes from: `annotated`, `accepted` by a person, or `detected`."),
        Column("start_accepted", FLAG, "`start_s` is the model's own estimate, which a person accepted."),
        Column("in_review", FLAG, "The annotation is in the review file, and not in a sheet."),
        Column("clock_s", SECONDS, "The provider's time plus the offset: its own time, unsnapped."),
        Column("residual_s", SECONDS, "`start_s` minus `clock_s`; null for `clock`."),
        DETECTED_PASS,
        MATCH,
        PERIOD,
        EVENT_TIME,
        EVENT_ID,
        Column("event_kind", TEXT, "The event's own `kind`."),
        *PROVIDER_FACTS,
    ),
)
LABELS = Table(
    "labels",
    "A frame's place in the paper's pass vector.",
    (
        *PER_FRAME,
        Column("label", pa.int8(), "1 during a pass, otherwise 0. It means nothing where `mask` is false."),
        Column("mask", FLAG, "True where the label is known."),
        LABEL_SOURCE,
        LABEL_BASIS,
    ),
)
DISAGREEMENTS = Table(
    "disagreements",
    "A moment at which the provider and the video differ, for quality control.",
    (
        VIDEO,
        Column("kind", TEXT, "`event_without_pass` or `pass_without_event`."),
        Column("time_s", SECONDS, "Where to look."),
        Column("annotated", FLAG, "A person's annotation, not only the model, is what differs from the provider."),
        Column("confidence", REAL, "The model's probability that a pass starts there."),
        Column("ball_seen_share", REAL, "Within a second each way. If low, the video may just not show the pass."),
        DETECTED_PASS._replace(description="The row of `passes`; or for an event, the proposal that was rejected."),
        MATCH,
        PERIOD,
        Column("period_s", SECONDS, "`time_s` on the provider's clock."),
        EVENT_ID,
        *PROVIDER_FACTS,
    ),
)
