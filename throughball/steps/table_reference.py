"""docs/tables.md, from the schemas: `python -m throughball.steps.table_reference > docs/tables.md`."""

from throughball.steps.catalogue import TABLES

_FIRST = ("passes", "shots", "videos")
_INTRODUCTION = """\
# Tables

This page is generated from the schemas by `python -m throughball.steps.table_reference`.

Each table is a flat folder of Parquet files under `output/`, and is read with no code of ours.
`passes` keeps those in replays and out of play, flagged, so leave them out of totals.
Each of these counts a season's passes by video:

```python
import pandas as pd

passes = pd.read_parquet("output/passes")
live = passes[~passes.is_replay.eq(True) & ~passes.in_play.eq(False)]
counts = live.groupby("video").size().to_dict()
```

```python
import duckdb

query = \"""
    select video, count(*) from 'output/passes/*.parquet'
    where is_replay is not true and in_play is not false group by video
\"""
counts = dict(duckdb.sql(query).fetchall())
```

```python
import polars as pl

passes = pl.scan_parquet("output/passes/*.parquet")
live = passes.filter(pl.col("is_replay").ne_missing(True), pl.col("in_play").ne_missing(False))
counts = dict(live.group_by("video").len().collect().iter_rows())
```

- `videos` says which videos are covered. Check its `status` and `quality` before you trust a low count.
- A name that ends in `_s` is in seconds, `_px` in pixels, `_pct` in percent and `_rad` in radians.
- A folder holds `part-<key>.parquet` files and one `schema.parquet` with no rows, so it can always be opened.
- Files are replaced atomically. A Polars read that overlaps a replacement can fail; read again.
- A file's footer has `throughball.format_version` and `throughball.fingerprint`.
- Times are seconds from the first picture shown, except `period_s`, which is on the provider's clock.
- `_px` columns are pixels of the picture as displayed: after rotation, with square pixels.
- Every id is a string. Null means unknown.
"""


def table_reference() -> str:
    sections = [_INTRODUCTION]
    for table in (TABLES[name] for name in dict.fromkeys([*_FIRST, *TABLES])):
        rows = "".join(
            f"| `{c.name}` | {str(c.type).replace('<item: float>', ' of float')} | {c.description} |\n"
            for c in table.columns
        )
        sections.append(f"## {table.name}\n\n{table.row}\n\n| Column | Type | Meaning |\n|---|---|---|\n{rows}")
    return "\n".join(sections)


if __name__ == "__main__":
    print(table_reference(), end="")
