from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from throughball.errors import ThroughballError
from throughball.tables import store as store_module
from throughball.tables.store import Store
from throughball.tables.table import TEXT, Column
from throughball.tables.video_schemas import VIDEOS

WIDER = replace(VIDEOS, columns=(*VIDEOS.columns, Column("weather", TEXT, "A later release's.")))


def test_a_failed_write_leaves_the_last_good_part(tmp_path, monkeypatch):
    store = Store(tmp_path)
    store.write(VIDEOS, "a", VIDEOS.build(video="a", status="done"), "first")

    def full_disk(rows, path, **options):
        path.write_bytes(b"PAR1")
        raise OSError("No space left on device")

    monkeypatch.setattr(store_module.pq, "write_table", full_disk)
    with pytest.raises(OSError, match="No space"):
        store.write(VIDEOS, "a", VIDEOS.build(video="a", status="failed"), "second")
    assert pd.read_parquet(tmp_path / "videos").status.tolist() == ["done"]
    assert store.fingerprint(VIDEOS, "a") == "first"
    assert not list((tmp_path / ".staging").iterdir())


def test_a_newer_format_is_never_taken_for_stale(tmp_path):
    Store(tmp_path).write(replace(VIDEOS, format_version=2), "a", VIDEOS.build(video="a"), "x")
    with pytest.raises(ThroughballError, match="newer Throughball"):
        Store(tmp_path).write(VIDEOS, "a", VIDEOS.build(video="a"), "y")


def test_a_part_with_a_later_releases_columns_is_never_narrowed(tmp_path):
    Store(tmp_path).write(WIDER, "a", WIDER.build(video="a", weather="rain"), "x")
    with pytest.raises(ThroughballError, match="newer Throughball"):
        Store(tmp_path).prepare(VIDEOS)


@pytest.mark.parametrize("renames", range(8))
def test_an_upgrade_widens_every_part_at_once_wherever_it_is_stopped(renames, tmp_path, monkeypatch):
    store, left = Store(tmp_path), [renames]
    for key in "ab":
        store.write(VIDEOS, key, VIDEOS.build(video=key), key)
    (tmp_path / "videos/.notes").write_text("the user's own")

    def stopping(rename):
        def until_stopped(source, target):
            assert len({tuple(pq.read_schema(path).names) for path in tmp_path.glob("videos/*.parquet")}) <= 1
            left[0] -= 1
            if left[0] == -1:
                raise KeyboardInterrupt
            return rename(source, target)

        return until_stopped

    for name in ("rename", "replace"):
        monkeypatch.setattr(Path, name, stopping(getattr(Path, name)))
    with suppress(KeyboardInterrupt):
        store.prepare(WIDER)
    store.prepare(WIDER)
    rows = pd.read_parquet(tmp_path / "videos")
    assert (rows.video.tolist(), rows.weather.isna().all()) == (["a", "b"], True)
    assert store.fingerprint(WIDER, "b") == "b"
    assert (tmp_path / "videos/.notes").exists()


def test_old_parts_read_with_todays_columns_before_any_run(tmp_path):
    Store(tmp_path).write(VIDEOS, "a", VIDEOS.build(video="a"), "x")
    assert Store(tmp_path).read(WIDER, "a", ["weather"]).to_pylist() == [{"weather": None}]
    assert Store(tmp_path).read_all(WIDER, ["video", "weather"]).to_pylist() == [{"video": "a", "weather": None}]
