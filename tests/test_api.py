import json
import os
import re
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pandas as pd
import pytest
from clips import write_clip

import throughball
from throughball.plumbing.progress import progress_display
from throughball.season_folder import SeasonFolder
from throughball.tables.pass_schemas import PASSES

ROOT = Path(__file__).parents[1]


def examples(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))


def test_the_manuals_examples_run_beside_a_users_own_modules_and_change_no_state(season, match_video, tmp_path):
    season.rename(tmp_path / "SEASON")
    (tmp_path / "SEASON/output/exported_files/part-007.parquet").unlink()
    shutil.copy(match_video, tmp_path / "match.mp4")
    for name in ("models", "features", "assets", "reports", "orchestration"):
        (tmp_path / f"{name}.py").write_text("MINE = True")
    state = """
import logging, os, random, signal, sys, json, cv2, numpy, rich.console  # importing rich draws a random number
def state():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    randomness = random.getstate(), numpy.random.get_state()[1].tolist(), numpy.geterr()
    logs = logging.root.level, list(logging.root.handlers), sys.stdout, sys.stderr
    return dict(os.environ), os.getcwd(), list(sys.path), cv2.getNumThreads(), handlers, randomness, logs
before = state()
"""
    ending = """
import models
assert models.MINE
assert "torch" not in sys.modules
assert not (changed := [(a, b) for a, b in zip(before, state()) if a != b]), changed
print(json.dumps([len(result.passes), len(season.passes)]))
"""
    script = state + examples("README.md") + examples("docs/api.md") + ending
    ended = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    counted = int(pd.read_parquet(tmp_path / "SEASON/output/videos").passes.sum())
    assert json.loads(ended.stdout.splitlines()[-1]) == [counted, counted]


def test_passes_are_live_play_as_in_the_report_and_the_whole_table_is_at_hand(season):
    store = SeasonFolder(season).store
    flags = {"in_play": [None, False, True, True], "is_replay": [None, None, True, False]}
    store.write(PASSES, "007", PASSES.build(video="007", start_s=[1.0, 2.0, 3.0, 4.0], **flags), "")
    assert throughball.Season(season).passes.start_s.tolist() == [1, 4]
    assert len(throughball.Season(season).table("passes")) == 4
    assert len(throughball.Season(season).frames) == 40
    with pytest.raises(AttributeError, match="goals"):
        _ = throughball.Season(season).goals


def test_detect_finishes_the_good_videos_before_it_raises(tmp_path):
    write_clip(tmp_path / "good.mp4", [0])
    (tmp_path / "bad.mp4").write_text("no video")
    with pytest.raises(throughball.PartlyFailedError, match=r"bad\.mp4") as caught:
        throughball.detect(tmp_path, progress=False)
    assert caught.value.result.videos.set_index("video").status.to_dict() == {"bad": "failed", "good": "done"}
    with pytest.raises(throughball.InputError, match=r"absent\.mp4"):
        throughball.detect(str(tmp_path / "absent.mp4"))
    with pytest.raises(throughball.UsageError, match=r"passes\.min_confidense: unknown setting"):
        throughball.detect(tmp_path, settings={"passes": {"min_confidense": 0.5}})


def test_whatever_one_file_does_it_fails_alone_and_by_name(tmp_path, monkeypatch):
    from throughball.features.video import decode

    def probe_or_crash(path, *arguments, real=decode.Decoder, **options):
        return 1 / 0 if path.stem == "odd" else real(path, *arguments, **options)

    monkeypatch.setattr(decode, "Decoder", probe_or_crash)
    write_clip(tmp_path / "odd.mp4", [0])
    write_clip(tmp_path / "plain.mp4", [0, 0.2])
    os.mkfifo(tmp_path / "pipe.mp4")
    with pytest.raises(throughball.PartlyFailedError) as caught:
        throughball.detect(tmp_path, progress=False)
    assert [error.partition(":")[0] for error in caught.value.errors] == [f"{tmp_path}/odd.mp4", f"{tmp_path}/pipe.mp4"]
    assert set(caught.value.result.frames.video) == {"plain"}


@pytest.mark.usefixtures("without_dagster")
def test_a_season_raises_after_finishing_the_rest_and_reports_progress(season):
    (season / "videos/bad.mp4").touch()
    write_clip(season / "videos/good.mp4", [0])
    tasks = set()
    with pytest.raises(throughball.PartlyFailedError, match=r"bad\.mp4") as caught:
        throughball.Season(season).run(progress=lambda task, done, total: tasks.add(task))
    assert caught.value.result.videos.status.tolist() == ["done", "failed", "done"]
    assert {"good", "Videos"} <= tasks


def test_a_notebook_gets_bars_with_names_as_text(monkeypatch):
    shown = []
    handle = types.SimpleNamespace(update=lambda content, raw: shown.append(content))
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=lambda *_, **__: handle))
    with progress_display() as progress:
        progress("<b>", 1, 4)
    assert [content.get("text/html") for content in shown] == [
        '<progress value="0.250"></progress> 25% &lt;b&gt;',
        None,
    ]
