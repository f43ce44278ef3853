import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from clips import write_clip

from throughball.features.matching import match_times


def test_detect_finds_the_rendered_passes_and_agrees_with_run(finished_season, play, cli, tmp_path):
    assert cli("detect", finished_season / "videos/007.mp4", "--out", tmp_path / "p.parquet")[0] == 0
    passes = pd.read_parquet(tmp_path / "p.parquet")
    pd.testing.assert_frame_equal(passes, pd.read_parquet(finished_season / "output/passes"))
    played = [start for start, _ in play.spans("pass") if 0.4 < start < 7.5]
    assert len(match_times(passes.start_s, played, 0.5)[0]) == len(played) >= 2


def test_a_videos_numbers_do_not_depend_on_what_came_first_or_on_threads(match_video, finished_season, cli, tmp_path):
    (tmp_path / "one.toml").write_text("[inference]\nthreads = 1\n")
    first = write_clip(tmp_path / "first.mp4")
    assert (
        cli("detect", first, match_video, "--out", tmp_path / "p.parquet", "--settings", tmp_path / "one.toml")[0] == 0
    )
    columns = ["start_s", "end_s", "confidence"]
    alone = pd.read_parquet(finished_season / "output/passes")[columns]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "p.parquet")[columns], alone, check_exact=True)


def test_bad_files_are_named_and_the_rest_finish(match_video, cli, tmp_path):
    for name in ("=good.mp4", "twin.mp4", "twin.mkv"):
        shutil.copy(match_video, tmp_path / name)
    for name in ("empty.mp4", "notes.srt"):
        (tmp_path / name).touch()
    status, printed = cli("detect", *tmp_path.iterdir(), tmp_path / "absent.mp4", "--out", tmp_path / "p.csv")
    assert status == 1
    assert all(name in printed for name in ("empty.mp4", "twin.mp4", "twin.mkv", "absent.mp4"))
    assert "notes.srt" not in printed
    assert set(pd.read_csv(tmp_path / "p.csv").video) == {"'=good"}


def test_a_partial_result_says_so_and_a_failure_overwrites_nothing(cli, tmp_path):
    out, empty = tmp_path / "p.parquet", tmp_path / "empty.mp4"
    empty.touch()
    assert cli("detect", write_clip(tmp_path / "no ball.mp4", [0]), empty, "--out", out)[0] == 1
    assert json.loads(pq.read_metadata(out).metadata[b"throughball.failed_videos"]) == ["empty"]
    before = out.read_bytes()
    assert cli("detect", empty, "--out", out)[0] == 1
    assert out.read_bytes() == before


@pytest.mark.parametrize("options", [["--out", "p.xlsx"], ["--out", "p.csv", "--detector", "absent.pt"]])
def test_wrong_usage_exits_with_2(options, match_video, cli):
    status, printed = cli("detect", match_video, *options)
    assert status == 2
    assert options[-1] in printed


def test_detect_needs_no_network_torch_or_dagster_and_ignores_the_users_modules(match_video, tmp_path):
    (tmp_path / "models").mkdir()
    for name in ("models/__init__.py", "assets.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    script = f"""
import sys
sys.addaudithook(lambda event, _: sys.exit(event) if event.startswith("socket.") else None)
from throughball.cli.main import main
assert main(["detect", {str(match_video)!r}, "--out", "p.parquet"]) == 0
assert not {{"torch", "dagster"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert len(pd.read_parquet(Path(tmp_path, "p.parquet"))) > 0


def test_event_f1_on_the_real_clips(real_data, cli, tmp_path):
    assert cli("detect", real_data / "clips", "--out", tmp_path / "p.parquet")[0] == 0
    passes, labels = pd.read_parquet(tmp_path / "p.parquet"), pd.read_csv(real_data / "clips/passes.csv")
    true = labels[labels.kind == "pass"]
    right = sum(
        len(match_times(passes.start_s[passes.video == key], rows.start_s, 0.5)[0])
        for key, rows in true.groupby("video")
    )
    # A claim in a doubtful stretch counts as false here, so this is stricter than the documented figure.
    assert 2 * right / (len(passes) + len(true)) >= 0.78
