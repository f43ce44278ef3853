from dataclasses import replace

import pandas as pd
import pytest

from throughball.errors import ThroughballError
from throughball.tables import store as store_module
from throughball.tables.store import Store
from throughball.tables.video_schemas import VIDEOS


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
