"""docs/tables.md, from the schemas: `python -m reports.table_reference > docs/tables.md`."""

from features.tables.catalogue import TABLES

_INTRODUCTION = """\
# Tables

This page is generated from the schemas by `python -m reports.table_reference`.

Each table is a flat folder of Parquet files under `output/`. These all read a whole season:

```python
pd.read_parquet("output/passes")
duckdb.sql("select * from 'output/passes/*.parquet'")
pl.read_parquet("output/passes/*.parquet")
```

- A folder holds `part-<key>.parquet` files and one `schema.parquet` with no rows, so it can always be opened.
- Files are replaced atomically. A Polars read that overlaps a replacement can fail; read again.
- A file's footer has `throughball.format_version` and `throughball.fingerprint`.
- Times are seconds from the first picture shown, except `period_s`, which is on the provider's clock.
- `_px` columns are pixels of the picture as displayed: after rotation, with square pixels.
- Every id is a string. Null means unknown.
"""


def table_reference() -> str:
    sections = [_INTRODUCTION]
    for table in TABLES:
        rows = "".join(
            f"| `{c.name}` | {str(c.type).replace('<item: float>', ' of float')} | {c.description} |\n"
            for c in table.columns
        )
        sections.append(f"## {table.name}\n\n{table.row}\n\n| Column | Type | Meaning |\n|---|---|---|\n{rows}")
    return "\n".join(sections)


if __name__ == "__main__":
    print(table_reference(), end="")
