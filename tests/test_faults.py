"""A fault of the machine is never recorded against the user's video."""

import errno
import os
import sqlite3
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy.exc
from clips import write_clip

import throughball
from throughball.errors import UsageError
from throughball.features.video import one_decode
from throughball.orchestration import runs
from throughball.orchestration.instance import with_variables


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("throughball.assets.materialise.RETRY_AFTER_S", (0.01, 0.01, 0.01))


def failing(times, error, function):
    """`function`, after it has raised `error` so many times."""
    errors = [error] * times

    def stand_in(*arguments, **options):
        if errors:
            raise errors.pop()
        return function(*arguments, **options)

    return stand_in


@pytest.mark.parametrize("error", [OSError(errno.EIO, "Input/output error"), MemoryError("CUDA out of memory")])
def test_a_passing_fault_while_decoding_keeps_the_rows_and_fails_no_video(error, season, cli, monkeypatch):
    before = pd.read_parquet(season / "output/passes")
    (season / "output/embeddings/part-007.parquet").unlink()
    monkeypatch.setattr(one_decode, "analyse_video", failing(99, error, None))
    status, printed = cli("run", season)
    assert (status, printed.strip()) == (1, f"error: {error}")
    assert pd.read_parquet(season / "output/videos").status.tolist() == ["done"]
    pd.testing.assert_frame_equal(pd.read_parquet(season / "output/passes"), before)


@pytest.mark.usefixtures("without_dagster")
def test_a_failure_is_tried_again_on_another_device(season, cli, monkeypatch):
    write_clip(season / "videos/new.mp4", [0])
    monkeypatch.setattr(one_decode, "analyse_video", failing(1, RuntimeError("CUDA error"), one_decode.analyse_video))
    assert "new: unexpected RuntimeError" in cli("run", season)[1]
    assert "as before" in cli("run", season)[1]
    (season / "throughball.toml").write_text("[inference]\ndevice = 'cpu'\n")
    assert cli("run", season)[0] == 0


@pytest.mark.parametrize("database", ["runs.db", "event_log.db"])
def test_a_damaged_run_history_is_begun_anew(database, season, cli):
    file = season / ".throughball/dagster/history" / database
    file.write_bytes(file.read_bytes()[:100] + b"\xff" * 8000)
    (season / "output/reports/index.html").unlink()
    status, printed = cli("run", season)
    assert status == 0
    assert "run history was damaged" in printed
    assert (season / "output/reports/index.html").exists()


@pytest.mark.parametrize("failures", [2, 99])
def test_a_full_disk_under_the_run_history_is_tried_again_and_told_in_a_line(failures, season, cli, monkeypatch):
    full = sqlalchemy.exc.OperationalError("INSERT", (), sqlite3.OperationalError("database or disk is full"))
    monkeypatch.setattr(runs, "add_partitions", failing(failures, full, runs.add_partitions))
    (season / "output/reports/index.html").unlink()
    status, printed = cli("run", season)
    assert status == (failures == 99)
    if status:
        assert printed.splitlines()[-1] == (
            f"error: {season}/.throughball: Dagster can't keep its run history: database or disk is full"
        )


def test_status_works_on_a_read_only_season(season, cli, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    for name in ("write_text", "write_bytes", "mkdir", "touch"):
        monkeypatch.setattr(Path, name, refuse)
    status, printed = cli("status", season)
    assert (status, printed.splitlines()[-1]) == (0, "Videos: 1 done")


def test_the_api_raises_a_machines_fault_as_its_own(season, monkeypatch):
    monkeypatch.setattr(os, "scandir", failing(1, OSError(errno.EIO, "Input/output error"), os.scandir))
    with pytest.raises(throughball.MachineError, match="Input/output error"):
        throughball.Season(season).status()


def test_a_password_from_the_environment_is_quoted_and_a_whole_url_is_not(monkeypatch):
    for name, value in {"PASSWORD": "p@ss/w:rd#%", "HOST": "127.0.0.1:6379", "URL": "redis://:a%40b@127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    assert with_variables("redis://:$PASSWORD@${HOST}/0") == "redis://:p%40ss%2Fw%3Ard%23%25@127.0.0.1:6379/0"
    assert with_variables("$URL") == "redis://:a%40b@127.0.0.1"
    with pytest.raises(UsageError, match="NOT_SET"):
        with_variables("redis://:$NOT_SET@127.0.0.1")
