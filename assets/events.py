"""`events`: the whole season's, so that a video can be identified among them."""

from collections.abc import Iterator

import dagster as dg
import pyarrow.compute as pc

from throughball.assets.event_files import VERSION, refresh
from throughball.assets.names import PREFIX, WORKPLACE, asset_key, season_of
from throughball.assets.table_asset import asset_spec
from throughball.tables.event_schemas import EVENTS

_READABLE = dg.AssetCheckSpec(
    "files_readable", asset=asset_key(EVENTS), description="Every event file was read. The others are used regardless."
)


@dg.multi_asset(
    name=f"{PREFIX}_events",
    specs=[asset_spec(EVENTS, (), VERSION, "labels")],
    check_specs=[_READABLE],
    required_resource_keys={WORKPLACE},
)
def events(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    season = season_of(context)
    with season.lock("/events"):
        result = refresh(season)
    rows = season.store.read_all(EVENTS, ["match_id", "kind"])
    yield dg.MaterializeResult(
        data_version=dg.DataVersion(season.events_fingerprint),
        metadata={
            "dagster/row_count": len(rows),
            "files": result.files,
            "matches": pc.count_distinct(rows["match_id"]).as_py(),
            "passes": len(rows.filter(pc.field("kind") == "pass")),
            "recomputed": result.changed,
        },
    )
    yield dg.AssetCheckResult(passed=not result.problems, metadata={"problems": dg.MetadataValue.json(result.problems)})
