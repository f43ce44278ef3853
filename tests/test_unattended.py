"""The sensor, the schedule, `status`, and what happens when things break."""

import errno
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace

import dagster as dg
import numpy as np
import pandas as pd
import psutil
import pytest
from clips import write_clip
from servers import THROUGHBALL, free_port, kill, running, wait_until

from throughball.assets.names import asset_key
from throughball.demo.paperwork import wyscout_json
from throughball.errors import UsageError
from throughball.features.video import one_decode
from throughball.features.video.decode import Decoder
from throughball.orchestration import liveness, sensor
from throughball.orchestration.definitions import build_definitions
from throughball.orchestration.instance import open_instance
from throughball.orchestration.jobs import VIDEO_JOB, LiveSeason
from throughball.orchestration.liveness import fail_killed_runs
from throughball.orchestration.nightly import FINISH_JOB, NIGHTLY, nightly_requests
from throughball.plumbing.progress import silent
from throughball.season_folder import SeasonFolder
from throughball.settings import Settings
from throughball.tables import store


def states(season, cli):
    listed = json.loads(cli("status", season, "--json")[1])
    return {entry["name"]: (entry["state"], entry["why"]) for entry in listed["videos"] + listed["season"]}


def run_count(season):
    with open_instance(SeasonFolder(season)) as instance:
        return instance.get_runs_count()


def written(season, key):
    return {path.parent.name: path.stat().st_mtime_ns for path in season.glob(f"output/*/part-{key}.parquet")}


@pytest.fixture
def tick(season):
    watch, cursor = build_definitions(LiveSeason(folder=str(season))).resolve_sensor_def(sensor.NAME), None
    assert watch.default_status == dg.DefaultSensorStatus.STOPPED
    with open_instance(SeasonFolder(season)) as instance:

        def once():
            nonlocal cursor
            result = watch(dg.build_sensor_context(instance, cursor))
            cursor = result.cursor or cursor
            return {r.partition_key: {key.path[-1] for key in r.asset_selection} for r in result.run_requests or ()}

        yield once


def test_a_real_ui_launches_a_killed_or_interrupted_run_again_and_writes_the_report(match_video, tmp_path):
    (tmp_path / "videos").mkdir()
    shutil.copy(match_video, tmp_path / "videos/new.mp4")
    folder = SeasonFolder(tmp_path)

    def process_of_the_run(ui):
        """The one that holds a run's lock. It can't finish, as this test holds the video's."""
        for process in psutil.Process(ui.pid).children(recursive=True):
            with suppress(psutil.Error):
                if any("/.throughball/runs/" in file.path for file in process.open_files()):
                    return process
        return None

    with folder.lock("new"), running("ui", tmp_path, "--port", free_port(), start_new_session=True) as ui:
        wait_until(lambda: process_of_the_run(ui))
        os.killpg(ui.pid, signal.SIGINT)  # as Ctrl-C does; Dagster then marks the run failed itself
        with open_instance(folder) as instance:
            wait_until(lambda: instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE])))
    with running("ui", tmp_path, "--port", free_port()) as ui:
        with folder.lock("new"):
            wait_until(lambda: process_of_the_run(ui))
            process_of_the_run(ui).kill()
        wait_until((tmp_path / "output/reports/index.html").exists)
    assert len(pd.read_parquet(tmp_path / "output/passes")) >= 2


def test_ui_exits_if_its_port_is_taken(season, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, printed = cli("ui", season, "--port", taken.getsockname()[1])
    assert status == 2
    assert "name another with --port" in printed


@pytest.mark.usefixtures("without_dagster")
def test_the_sensor_redoes_only_the_labels_after_an_annotation_and_then_the_report(season, tick, cli):
    (season / "annotations").mkdir()
    (season / "annotations/007.csv").write_text("start_s,end_s,kind\n0,8,reviewed\n1.2,2.5,pass\n")
    asked = tick() | tick()
    assert {"labels", "passes", "videos"} <= asked["007"]
    assert not {"frames", "ball_track", "base_passes"} & asked["007"]
    assert cli("run", season, "--only", "videos")[0] == 0
    assert tick() == {None: {"report"}}


def test_the_sensor_asks_again_after_ever_longer_pauses_but_not_after_a_cancellation(season, tick, monkeypatch):
    write_clip(season / "videos/new.mp4", [0])
    times_asked, start = [], time.time()
    for now_s in range(0, 3000, 100):
        monkeypatch.setattr(sensor, "time", SimpleNamespace(time=lambda s=now_s: start + s, monotonic=time.monotonic))
        times_asked += [now_s] if "new" in tick() else []
    assert np.diff(times_asked).tolist() == [100, 200, 400, 1900]
    write_clip(season / "videos/new.mp4", [0, 0.2])
    assert "new" in tick() | tick()
    with open_instance(SeasonFolder(season)) as instance:
        tags = {"throughball/subject": "new"}
        instance.add_run(dg.DagsterRun(VIDEO_JOB, status=dg.DagsterRunStatus.CANCELED, tags=tags))
    assert "new" not in tick()


def test_a_typo_in_the_settings_fails_the_sensors_and_the_schedules_ticks(season, tick):
    (season / "throughball.toml").write_text("[pases]\n")
    with pytest.raises(UsageError, match="pases: unknown setting"):
        tick()
    with pytest.raises(UsageError, match="pases: unknown setting"):
        list(nightly_requests(LiveSeason(folder=str(season))))


def test_a_run_that_waits_for_a_worker_is_not_killed_until_one_has_taken_it(season, monkeypatch):
    cluster = Settings(cluster={"broker": "redis://127.0.0.1", "database": "postgresql://127.0.0.1"})
    for name, value in {"START_LIMIT_S": -1, "_TAKING_S": -1, "runs_in_queue": lambda _: 1}.items():
        monkeypatch.setattr(liveness, name, value)
    with open_instance(SeasonFolder(season)) as instance:
        instance.add_run(dg.DagsterRun(VIDEO_JOB, status=dg.DagsterRunStatus.STARTING))
        assert not fail_killed_runs(SeasonFolder(season, settings=cluster), instance, owns_instance=True)
        monkeypatch.setattr(liveness, "runs_in_queue", lambda _: 0)
        assert fail_killed_runs(SeasonFolder(season, settings=cluster), instance, owns_instance=True)


def test_the_sensor_waits_for_a_copy_to_end_and_fails_without_the_videos(season, tick):
    assert tick() == tick() == {}
    for size in (1, 2, 3):
        (season / "videos/new.mp4").write_bytes(bytes(size))
        assert "new" not in tick()
    assert "frames" in tick()["new"]
    (season / "videos").rename(season / "unmounted")
    with pytest.raises(UsageError, match="no such folder"):
        tick()
    assert len(pd.read_parquet(season / "output/passes"))


def test_a_failed_video_waits_for_a_change_or_a_request(season, cli, tick):
    (season / "videos/bad.mp4").write_text("no video")
    assert states(season, cli)["bad"] == ("out_of_date", "not processed yet")
    assert cli("run", season)[0] == 1
    runs = run_count(season)
    status, printed = cli("run", season)
    assert (status, run_count(season)) == (1, runs)
    assert "bad.mp4: not a video" in printed
    assert tick() == tick() == {}
    assert states(season, cli)["bad"][0] == "failed"
    assert (cli("run", season, "--retry")[0], run_count(season)) == (1, runs + 1)
    write_clip(season / "videos/bad.mp4", [0])
    assert "bad" in tick() | tick()


@pytest.mark.usefixtures("without_dagster")
def test_status_says_why_and_a_renamed_video_leaves_no_rows_or_exports(season, cli):
    assert states(season, cli)["007"][0] == states(season, cli)["(report)"][0] == "done"
    (season / "annotations").mkdir()
    (season / "annotations/007.csv").write_text("start_s,end_s\n1,2\n")
    assert "annotations" in states(season, cli)["007"][1]
    write_clip(season / "videos/007.mp4", [0])
    assert states(season, cli)["007"] == ("out_of_date", "the video has changed")
    (season / "videos/007.mp4").rename(season / "videos/008.mp4")
    assert states(season, cli)["007"][0] == "removed"
    assert cli("run", season)[0] == 0
    assert not [
        path for path in season.glob("output/[!.]*/**/*") if "007" in str(path.relative_to(season)) and path.is_file()
    ]


def test_the_nightly_schedule_asks_for_a_run_a_video_and_its_last_run_is_red_past_a_bad_one(season, cli):
    (season / "videos/bad.mp4").touch()
    write_clip(season / "videos/new.mp4", [0])
    definitions = build_definitions(LiveSeason(folder=str(season)), automated=True)
    nightly, job = definitions.resolve_schedule_def(NIGHTLY), definitions.resolve_job_def(FINISH_JOB)
    assert (nightly.default_status, nightly.job_name) == (dg.DefaultScheduleStatus.RUNNING, FINISH_JOB)
    with open_instance(SeasonFolder(season)) as instance:
        runs, requests = instance.get_runs_count(), list(nightly(dg.build_schedule_context(instance)))
        assert [request.tags.get("throughball/video") for request in requests] == ["bad", "new", None]
        results = [job.execute_in_process(r.run_config, instance, raise_on_error=False) for r in requests]
        assert [result.success for result in results] == [False, True, False]
        assert "bad.mp4" in results[-1].get_step_failure_events()[0].step_failure_data.user_failure_data.description
        assert instance.get_runs_count() == runs + len(requests)
        assert "new" in instance.get_materialized_partitions(asset_key("passes"))
    assert {name: state for name, (state, _) in states(season, cli).items()} == {
        "007": "done",
        "bad": "failed",
        "new": "done",
        "(report)": "done",
    }


@pytest.mark.usefixtures("without_dagster")
def test_another_matchs_events_do_not_outdate_a_synced_video(season, play, cli):
    (season / "events").mkdir()
    (season / "throughball.toml").write_text("[videos.007]\nmatch = '1'\nperiods = [{ period = 1, offset_s = -50 }]\n")
    for match, teams, redone in ((1, "AB", True), (2, "CD", False), (1, "EF", True)):
        before = written(season, "007")
        (season / f"events/{match}.json").write_bytes(wyscout_json(match, teams, [(play, -50)])[0])
        assert cli("run", season)[0] == 0
        assert (written(season, "007") != before) == redone


@pytest.mark.parametrize("failures", [2, 99])
def test_a_full_disk_is_tried_again_and_leaves_the_last_good_table(failures, season, cli, monkeypatch):
    tries, write = [], store.write_parquet

    def fill_up(path, *arguments):
        tries.append(path)
        if len(tries) <= failures:
            path.write_bytes(b"PAR1")
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, *arguments)

    before = pd.read_parquet(season / "output/base_passes")
    monkeypatch.setattr(store, "write_parquet", fill_up)
    monkeypatch.setattr("throughball.assets.materialise.RETRY_AFTER_S", (0.01, 0.02, 0.04))
    (season / "throughball.toml").write_text("[passes]\nmin_confidence = 0.2\n")
    status, printed = cli("run", season)
    if failures == 2:
        assert (status, states(season, cli)["007"][0]) == (0, "done")
    else:
        assert (status, len(tries), states(season, cli)["007"][0]) == (1, 4, "out_of_date")
        assert "No space left" in printed
        pd.testing.assert_frame_equal(pd.read_parquet(season / "output/base_passes"), before)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_stopped_video_goes_on_from_its_checkpoints_with_the_same_rows(name, tmp_path, monkeypatch):
    monkeypatch.setattr(one_decode, "BATCH_FRAMES", 10)
    video, looked = write_clip(tmp_path / name, np.arange(0, 4.8, 0.04), start_s=3, options={"g": "12"}), []
    analysers = {"grey": lambda frame: looked.append(1) or {"columns": frame.pyramid.grey.mean(axis=0)[None]}}

    def analysed():
        frames, found = one_decode.analyse_video(Decoder(video, 2), "a", analysers, 2, silent, tmp_path / "saved")
        return frames, [{name: values.tolist() for name, values in batch.items()} for batch in found["grey"]]

    whole = analysed()
    looked.clear()
    assert analysed() == whole
    assert len(looked) == 5


def test_a_killed_run_frees_its_slot_and_a_live_one_keeps_it(season):
    script = "import sys; from throughball.season_folder import *\n"
    script += "from throughball.orchestration.liveness import heartbeat\n"
    script += "with heartbeat(sys.argv[1], sys.argv[2]): input('holding\\n')"
    with open_instance(SeasonFolder(season)) as instance:
        run = instance.add_run(dg.DagsterRun(VIDEO_JOB, status=dg.DagsterRunStatus.STARTED))
        with subprocess.Popen(
            [sys.executable, "-c", script, season, run.run_id], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as process:
            process.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1.2)
            assert not fail_killed_runs(SeasonFolder(season), instance, owns_instance=True)
            kill(process)
        wait_until(lambda: fail_killed_runs(SeasonFolder(season), instance, owns_instance=True), 10)
        assert instance.get_run_by_id(run.run_id).is_failure


def test_two_commands_and_parallel_runs_on_one_season_give_the_same_tables(finished_season, tmp_path):
    shutil.copytree(finished_season / "videos", tmp_path / "videos")
    write_clip(tmp_path / "videos/other.mp4", [0])
    (tmp_path / "throughball.toml").write_text("[inference]\nruns = 2\n")
    assert [p.wait() for p in [subprocess.Popen([THROUGHBALL, "run", tmp_path]) for _ in range(2)]] == [0, 0]
    for name in written(finished_season, "007"):
        pd.testing.assert_frame_equal(
            *(pd.read_parquet(root / f"output/{name}/part-007.parquet") for root in (tmp_path, finished_season))
        )
