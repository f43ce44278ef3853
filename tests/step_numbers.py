"""The steps' numbers on a small fixed season, beside the fingerprints that they were made under.

After raising a step's version or changing a bundled model, record them again: `python tests/step_numbers.py`.
"""

import json
import shutil
import sys
import tarfile
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import throughball
from throughball.season_folder import SeasonFolder
from throughball.steps.catalogue import TABLES
from throughball.tables.store import fingerprint

RECORD = Path(__file__).with_suffix(".json")
ARCHIVE = Path(__file__).parent / "release_0_1_0/season.tar.xz"
SETTINGS = "[training]\nmodels = ['trajectory', 'most_frequent']\n"
TOLERANCE = 0.005  # of a column's size; processors round differently


def measure(scratch):
    """Run today's steps on the archive's inputs. Gives each table's fingerprint and a few sums of each column."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(scratch, filter="data")
    shutil.rmtree(scratch / "season/output")
    (scratch / "season/throughball.toml").write_text(SETTINGS)
    throughball.Season(scratch / "season").run(only="metrics,videos", progress=False)
    store = SeasonFolder(scratch / "season").store
    return {
        name: {
            "fingerprint": fingerprint(store.fingerprints(table)),
            "columns": {
                column: sums(values) for column, values in zip(table.schema.names, store.read_all(table), strict=True)
            },
        }
        for name, table in TABLES.items()
        if store.keys(table)
    }


def sums(column):
    """How many values there are, their mean size, their mean, and a mean that depends on their order."""
    values = (pc.list_flatten(column) if pa.types.is_list(column.type) else column).drop_null()
    if pa.types.is_string(values.type):
        values = pa.array([zlib.crc32(text.encode()) / 2**32 for text in values.to_pylist()], pa.float64())
    numbers = np.nan_to_num(values.to_numpy(zero_copy_only=False).astype(float), posinf=0, neginf=0)
    if not len(numbers):
        return [0, 0, 0, 0]
    means = np.abs(numbers).mean(), numbers.mean(), (numbers * np.linspace(-1, 1, len(numbers))).mean()
    return [len(numbers), *(float(f"{mean:.5g}") for mean in means)]


def changed_without_a_version(recorded, measured):
    """The columns whose numbers differ, although the fingerprint that should follow them doesn't."""

    def differ(then, now):
        sizes = np.array([then[0], then[1], then[1], then[1]])
        return (np.abs(np.subtract(then, now)) > TOLERANCE * sizes + 1e-6).any()

    return [
        f"{name}.{column}"
        for name, table in measured.items()
        if recorded.get(name, {}).get("fingerprint") == table["fingerprint"]
        for column, now in table["columns"].items()
        if differ(recorded[name]["columns"][column], now)
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        numbers = measure(Path(folder))
    if RECORD.exists() and (changed := changed_without_a_version(json.loads(RECORD.read_text()), numbers)):
        sys.exit(f"Raise the version of the first step whose numbers have changed: {', '.join(changed)}")
    RECORD.write_text(
        "{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(own)}" for name, own in numbers.items()) + "\n}\n"
    )
