"""The list of steps, and what is built from it."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import dagster as dg
import pandas as pd
import pytest
from clips import write_clip

import throughball
from throughball.assets.names import asset_key
from throughball.orchestration.definitions import build_definitions
from throughball.orchestration.instance import open_instance
from throughball.orchestration.jobs import LiveSeason
from throughball.season_folder import SeasonFolder
from throughball.steps.catalogue import MADE_BY, STEPS, TABLES
from throughball.steps.pages import PAGES
from throughball.steps.video import Video
from throughball.tables.table import TEXT, Column
from throughball.tables.track_schemas import BALL_TRACK

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def graph():
    return build_definitions(LiveSeason()).resolve_asset_graph()


def test_each_step_comes_after_its_inputs_and_each_table_has_one_maker():
    made = []
    for step in STEPS:
        assert {*step.inputs, *step.after, *step.with_pinned_model} <= set(made)
        made += step.outputs
    assert len(made) == len(set(made))


def test_the_graph_has_every_table_the_users_files_and_few_edges(graph):
    keys = graph.get_all_asset_keys()
    assert {key.path[-1] for key in keys} >= {*TABLES, *PAGES, "video_files"}
    assert sum(len(graph.get(key).parent_keys) for key in keys) < 2 * len(keys)
    for table, step in MADE_BY.items():
        upstream = dg.AssetSelection.assets(asset_key(table.name)).upstream().resolve(graph)
        assert {asset_key(read.name) for read in step.inputs} <= upstream


def test_the_partitioned_roots_share_their_partitions_so_that_materialise_all_works(graph):
    partitioned = [key for key in graph.materializable_asset_keys if graph.get(key).partitions_def]
    roots = dg.AssetSelection.assets(*partitioned).roots().resolve(graph)
    assert len({graph.get(key).partitions_def for key in roots}) == 1


def test_a_new_column_outdates_the_old_parts(finished_season):
    video, step = Video(SeasonFolder(finished_season), "007"), MADE_BY[BALL_TRACK]
    wider = replace(BALL_TRACK, columns=(*BALL_TRACK.columns, Column("spin", TEXT, "New.")))
    assert step.stale_outputs(video, [BALL_TRACK]) == []
    assert step.fingerprints(video, [wider])[wider] != video.stored_fingerprint(BALL_TRACK)


def test_status_says_what_an_upgrade_redoes_and_roughly_how_long(season, cli, monkeypatch):
    monkeypatch.setitem(vars(MADE_BY[TABLES["frames"]]), "version", 1000)
    printed = cli("status", season)[1]
    assert "an upgrade has changed how `frames` is made; the video is decoded again" in printed
    assert re.search(
        r"The next run makes frames, .*passes.* again\. That takes (under a minute|about \d+ min)", printed
    )
    (entry,) = json.loads(cli("status", season, "--json")[1])["videos"]
    assert entry["seconds"] > 0


def test_checks_run_alone_and_a_video_without_events_has_a_plot(finished_season, season):
    (season / "videos/new.mp4").touch()
    definitions = build_definitions(LiveSeason(folder=str(season)))
    only_checks = dg.define_asset_job("checks", dg.AssetSelection.checks_for_assets(asset_key("videos")))
    job = dg.Definitions.merge(definitions, dg.Definitions(jobs=[only_checks])).resolve_job_def("checks")
    with open_instance(SeasonFolder(season)) as instance:
        instance.add_dynamic_partitions("throughball_videos", ["new"])
        results = job.execute_in_process(instance=instance).get_asset_check_evaluations()
    done, new, overall = (result for result in results if result.check_name == "readable")
    assert (done.partition, new.partition, overall.metadata["failed"].value) == ("007", "new", ["new"])
    assert done.passed
    assert "data:image/png" in done.metadata["plot"].value
    assert (new.passed, new.metadata["note"].value) == (False, "`videos` has not been made for this video.")


def test_the_manuals_per_frame_analysis_is_one_file(tmp_path):
    _, analysis = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.DOTALL)
    (tmp_path / "brightness.py").write_text(
        "import numpy as np\nfrom throughball.steps.analyses import FrameAnalysis\n"
        "from throughball.features.geometry.frame_tables import per_frame\n"
        f"from throughball.tables.columns import *\nfrom throughball.tables.table import *\n{analysis}"
    )
    (tmp_path / "videos").mkdir()
    write_clip(tmp_path / "videos/a.mp4", [0, 0.2, 0.4])
    script = "import throughball.steps.analyses as analyses; analyses.__path__.append('.'); import throughball\n"
    script += "assert len(throughball.Season('.').run(only='brightness').brightness) == 3"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert pd.read_parquet(tmp_path / "output/brightness")["mean"].between(0, 255).all()
    assert not hasattr(throughball.Season(tmp_path), "brightness")
