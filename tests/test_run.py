import os
import shutil
import subprocess
import sys

import dagster as dg
import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from clips import write_clip

from throughball.assets.names import asset_key
from throughball.orchestration.definitions import build_definitions
from throughball.orchestration.instance import open_instance
from throughball.orchestration.jobs import VIDEO_JOB, LiveSeason
from throughball.season_folder import SeasonFolder
from throughball.steps.catalogue import tables_of
from throughball.steps.video import Video
from throughball.tables.pass_schemas import BASE_PASSES, PASSES

VIDEO_TABLES = tables_of(Video)
AFTER_THE_PROPOSALS = ("alignment", "labels", "passes", "shots", "disagreements", "exported_files", "videos")


def written(season):
    return {path.parent.name: path.stat().st_mtime_ns for path in season.glob("output/*/part-007.parquet")}


def redone(season, cli):
    before = written(season)
    assert cli("run", season)[0] == 0
    return {table for table, when in written(season).items() if when != before.get(table)}


def statuses(season):
    return pd.read_parquet(season / "output/videos").set_index("video").status.to_dict()


@pytest.mark.parametrize("table", VIDEO_TABLES, ids=lambda table: table.name)
def test_every_table_reads_with_no_code_of_ours(table, finished_season):
    folder = finished_season / "output" / table.name
    rows = pd.read_parquet(folder)
    assert list(rows.columns) == table.schema.names
    assert set(rows.video) <= {"007"}
    assert len(pl.read_parquet(folder / "*.parquet")) == len(duckdb.read_parquet(f"{folder}/*.parquet")) == len(rows)
    assert all(pq.read_metadata(path).metadata[b"throughball.format_version"] == b"1" for path in folder.iterdir())


def test_the_per_frame_tables_line_up(finished_season):
    embeddings, positions = (
        pd.read_parquet(finished_season / "output" / t) for t in ("embeddings", "object_positions")
    )
    assert embeddings.frame.tolist() == positions.frame.tolist() == list(range(40))
    assert (len(embeddings.embedding[0]), len(positions.opv[0])) == (512, 24)


def test_a_second_run_launches_nothing_even_after_a_touch(season, cli):
    os.utime(season / "videos/007.mp4")
    with open_instance(SeasonFolder(season)) as instance:
        before = instance.get_runs_count()
        assert redone(season, cli) == set()
        assert instance.get_runs_count() == before


@pytest.mark.usefixtures("without_dagster")
def test_a_changed_setting_redoes_only_what_depends_on_it(season, cli):
    (season / "throughball.toml").write_text("[passes]\nmin_confidence = 0.99\n[inference]\nthreads = 1\n")
    assert redone(season, cli) == {"base_passes", *AFTER_THE_PROPOSALS}


@pytest.mark.usefixtures("without_dagster")
def test_a_damaged_part_is_made_again_with_the_same_rows(season, cli):
    before = pd.read_parquet(season / "output/passes")
    (season / "output/ball_track/part-007.parquet").write_bytes(b"PAR1")
    assert redone(season, cli) == {"ball_track"}
    pd.testing.assert_frame_equal(pd.read_parquet(season / "output/passes"), before)


def test_bad_videos_fail_alone_and_leave_no_rows(season, cli):
    videos = season / "videos"
    write_clip(videos / "No ball, città [1].MKV", [0, 0.2, 0.4])
    for name in ("empty.mp4", "twin.mp4", "twin.mov", ".DS_Store", "007.srt"):
        (videos / name).touch()
    status, printed = cli("run", season)
    assert status == 1
    assert all(name in printed for name in ("empty.mp4", "twin.mp4", "twin.mov"))
    assert statuses(season) == {"007": "done", "No ball, città _1_": "done", "empty": "failed", "twin": "failed"}
    assert set(pd.read_parquet(season / "output/frames").video) == {"007", "No ball, città _1_"}


@pytest.mark.usefixtures("without_dagster")
def test_a_video_that_breaks_loses_its_rows_until_it_is_back(season, cli):
    video, before = season / "videos/007.mp4", written(season)
    whole = video.read_bytes()
    video.write_bytes(whole[:5000])
    assert cli("run", season)[0] == 1
    assert pd.read_parquet(season / "output/passes").empty
    video.write_bytes(whole)
    assert cli("run", season)[0] == 0
    assert statuses(season) == {"007": "done"}
    assert written(season)["embeddings"] == before["embeddings"]


@pytest.mark.usefixtures("without_dagster")
def test_a_removed_video_leaves_no_rows_but_an_emptied_folder_removes_nothing(season, cli):
    (season / "videos/007.mp4").unlink()
    assert cli("run", season)[0] == 0
    assert statuses(season) == {"007": "done"}
    write_clip(season / "videos/new.mp4", [0])
    assert cli("run", season)[0] == 0
    assert statuses(season) == {"new": "done"}


@pytest.mark.usefixtures("without_dagster")
def test_video_and_only_narrow_the_run(season, cli):
    for name in ("a", "b"):
        write_clip(season / f"videos/{name}.mp4", [0])
    assert cli("run", season, "--video", "a.mp4", "--only", "ball_track")[0] == 0
    assert {path.parent.name for path in season.glob("output/*/part-[ab].parquet")} == {
        "frames",
        "detections",
        *("kits", "object_positions", "ball_track", "base_scores"),  # one step makes these four
    }
    assert not list(season.glob("output/*/part-b.parquet"))
    assert cli("run", season, "--video", "c")[0] == cli("run", season, "--only", "goals")[0] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[passes]\nmin_confidense = 0.5", "passes.min_confidense: unknown setting"),
        ("[inference]\nprecision = 'int4'", "inference.precision"),
        ("[passes\n", "not valid TOML"),
        ("[detector]\nweights = 'absent.pt'", "absent.pt"),
    ],
)
def test_wrong_settings_exit_with_2(text, message, season, cli):
    (season / "throughball.toml").write_text(text)
    status, printed = cli("run", season)
    assert status == 2
    assert message in printed


def test_materialising_everything_reports_fresh_tables_without_redoing_them(season):
    job, before = build_definitions(LiveSeason(folder=str(season))).resolve_job_def(VIDEO_JOB), written(season)
    with open_instance(SeasonFolder(season)) as instance:
        events = job.execute_in_process(instance=instance, partition_key="007").get_asset_materialization_events()
        assert [event.materialization.metadata["recomputed"].value for event in events] == [False] * (
            len(VIDEO_TABLES) + 1
        )
        assert written(season) == before
        shutil.rmtree(season / "output" / BASE_PASSES.name)
        with pytest.raises(dg.Failure, match="materialise base_passes before passes"):
            job.execute_in_process(instance=instance, partition_key="007", asset_selection=[asset_key(PASSES.name)])


def test_the_definitions_load_without_torch_beside_a_users_own_modules(tmp_path):
    (tmp_path / "assets.py").write_text("raise SystemExit('the wrong module')")
    script = "import sys, throughball.orchestration.definitions as d\n"
    script += "d.defs().resolve_asset_graph(); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_an_annotation_redoes_only_the_labels_and_is_never_changed(season, cli):
    (season / "annotations").mkdir()
    sheet = season / "annotations/007.csv"
    sheet.write_text("start_s,end_s,kind\n0,8,reviewed\n1.2,2.5,pass\n")
    assert redone(season, cli) == {"periods", "attack_directions", *AFTER_THE_PROPOSALS}
    assert pd.read_parquet(season / "output/passes").start_s.tolist() == [1.2]
    clean = pd.read_parquet(season / "output/labels")
    assert clean.label.tolist() == [0] * 6 + [1] * 7 + [0] * 27

    italian = "Città;;\r\nstart_s;end_s;kind\r\n0;8;reviewed\r\n1,2;2,5;pass\r\n;;\r\n".encode("cp1252")
    sheet.write_bytes(italian)
    assert "labels" in redone(season, cli)
    pd.testing.assert_frame_equal(pd.read_parquet(season / "output/labels"), clean)
    assert sheet.read_bytes() == italian


@pytest.mark.usefixtures("without_dagster")
def test_a_bad_annotation_fails_its_video_alone_until_it_is_removed(season, cli):
    (season / "annotations").mkdir()
    (season / "annotations/007.csv").write_text("start_s,end_s\n3,2\n")
    write_clip(season / "videos/other.mp4", [0])
    status, printed = cli("run", season)
    assert status == 1
    assert "007.csv, row 2" in printed
    assert statuses(season) == {"007": "failed", "other": "done"}
    (season / "annotations/007.csv").unlink()
    assert cli("run", season)[0] == 0
    assert statuses(season) == {"007": "done", "other": "done"}
