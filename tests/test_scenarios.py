"""The whole graph, from pixels to the report, on two short rendered matches."""

import html
import shutil
from pathlib import Path

import dagster as dg
import pandas as pd
import pytest
from clips import write_clip

from throughball.cli.main import main
from throughball.demo.match import invent_match
from throughball.demo.paperwork import annotation_csv, wyscout_json
from throughball.demo.render import Stadium, render, write_video
from throughball.features.spans import runs_of
from throughball.orchestration import sensor
from throughball.orchestration.definitions import build_definitions
from throughball.orchestration.jobs import LiveSeason
from throughball.orchestration.nightly import FINISH_JOB, nightly_requests
from throughball.season_folder import SeasonFolder
from throughball.settings import Settings

FEW = "[training]\nepochs = 2\nmodels = ['passnet', 'most_frequent']\n"
ONE = "[scenarios.One]\ntrain = ['007']\ntest = ['a&b']\n"


@pytest.fixture(scope="module")
def trained(finished_season, play, tmp_path_factory):
    root = Path(shutil.copytree(finished_season, tmp_path_factory.mktemp("trained") / "<b>"))
    other = invent_match(8, 10, seed=11)
    write_video(root / "videos/a&b.mp4", render(other, Stadium()), 10)
    for folder in ("events", "annotations"):
        (root / folder).mkdir()
    for number, (key, played) in enumerate({"007": play, "a&b": other}.items(), 1):
        events, (ids,) = wyscout_json(number, ("Home", "Away"), [(played, -50)])
        (root / f"events/{number}.json").write_bytes(events)
        (root / f"annotations/{key}.csv").write_bytes(annotation_csv(played, ids))
    (root / "throughball.toml").write_text("[report]\nfootage = 'rendered'\n[training]\nepochs = 2\n")
    assert main(["run", str(root)]) == 0
    return root


@pytest.fixture
def season(trained, tmp_path, without_dagster):
    return Path(shutil.copytree(trained, tmp_path / trained.name))


def table(season, name):
    return pd.read_parquet(season / "output" / name)


def test_with_no_scenario_declared_a_whole_match_is_held_out_for_every_model(trained):
    predictions, metrics = table(trained, "predictions"), table(trained, "metrics")
    assert set(predictions.scenario) == {"held_out"}
    assert set(predictions.model) == set(metrics.model) == set(Settings().training.models)
    assert predictions.video.nunique() == 1
    bundled = table(trained, "base_scores").set_index("video").in_pass[predictions.video[0]]
    assert predictions.query("model == 'trajectory'").score.tolist() == bundled.tolist()
    assert {"Acc", "AUC", "IRAR", "event_f1", "blind_event_f1", "start_error_s"} <= set(metrics.metric)
    assert set(metrics.basis) == {"accuracy", "provider"}
    assert table(trained, "training").groupby("model").inputs.first()[["passnet", "resbi"]].tolist() == [536, 512]


def test_the_report_stands_alone_and_keeps_names_as_text(trained):
    page = (trained / "output/reports/index.html").read_text()
    assert page.count("data:image/png") == 6
    assert "http" not in page.replace("data:image", "\0").split("\0")[0]
    assert all(text in page for text in ("footage is rendered", "Table 1", "Table 2", "from other data", "is frozen"))
    assert f"<h1>{html.escape(trained.name)}" in page


def test_a_second_run_trains_nothing_and_a_test_label_retrains_nothing(season, cli):
    assert "Scenario" not in cli("run", season)[1]
    (test_video,) = set(table(season, "predictions").video)
    before = {path: path.stat().st_mtime_ns for path in season.glob("output/training/part-*")}
    with (season / f"annotations/{test_video}.csv").open("a") as sheet:
        sheet.write("7.5,7.7,shot,\n")
    assert "Scenario held_out: 8 updated" in cli("run", season)[1]
    assert {path: path.stat().st_mtime_ns for path in before} == before


def test_the_sensor_adds_the_held_out_scenario_and_the_night_asks_for_it_once_it_is_stale(season):
    with dg.instance_for_test() as instance:
        added = sensor.tick(SeasonFolder(season), dg.build_sensor_context(instance), owns_instance=True)
    assert ["held_out"] in [request.partition_keys for request in added.dynamic_partitions_requests]
    (season / "output/metrics/part-held_out--random.parquet").unlink()
    resource = LiveSeason(folder=str(season))
    first, _ = nightly_requests(resource)
    assert first.tags["throughball/scenario"] == "held_out"
    job = build_definitions(resource).resolve_job_def(FINISH_JOB)
    (made,) = job.execute_in_process(first.run_config).get_asset_materialization_events()
    assert made.partition == "random|held_out"


def test_bad_scenarios_fail_alone_and_say_why(season, cli):
    write_clip(season / "videos/blank.mp4", [0, 0.2])
    shutil.copy(season / "videos/007.mp4", season / "videos/copy.mp4")
    bad = {"Missing": ("007", "gone"), "Both": ("007", "007"), "Twin": ("007", "copy"), "Empty": ("blank", "007")}
    text = "".join(
        f"[scenarios.{name}]\ntrain = ['{train}']\ntest = ['{test}']\n" for name, (train, test) in bad.items()
    )
    (season / "throughball.toml").write_text(FEW + text + ONE)
    status, printed = cli("run", season)
    assert status == 1
    assert "scenario Missing: no video has the key 'gone'" in printed
    assert "scenario Both: video '007' is on both sides" in printed
    assert "'007' is the same file" in printed
    assert "scenario Empty: its training videos have no labelled pass" in printed
    assert set(table(season, "metrics").scenario) == {"One"}
    assert "Scenario Missing failed" in (season / "output/reports/index.html").read_text()


@pytest.mark.parametrize("model", ["passnet", "trajectory_embeddings"])
def test_a_pinned_model_writes_the_passes_unless_its_features_differ(model, season, cli):
    version = table(season, "training").query("model == @model").version.iloc[0]
    shutil.rmtree(season / "annotations")
    (season / "throughball.toml").write_text(f"[passes]\nmodel = '{version}'\n")
    assert cli("run", season, "--only", "passes")[0] == 0
    passes, predicted = table(season, "passes"), table(season, "predictions").query("model == @model")
    assert (passes.model == version).all()
    if model == "passnet":  # two epochs may teach it nothing, but its passes are its own runs of ones
        assert (passes.video == predicted.video.iloc[0]).sum() == len(runs_of(predicted.predicted))
    else:
        assert len(passes) >= 4
    assert table(season, "base_passes").model.str.startswith("bundled").all()
    (season / "other.safetensors").write_text("Another ResNet18")
    with (season / "throughball.toml").open("a") as settings:
        settings.write("[embeddings]\nweights = 'other.safetensors'\n")
    status, printed = cli("run", season)
    assert status == 2
    assert "trained with" in printed


def test_the_search_ranks_the_papers_grid(season, cli):
    (season / "throughball.toml").write_text(FEW + ONE)
    assert cli("run", season, "--only", "search")[0] == 0
    rows = table(season, "search")
    assert rows["rank"].tolist() == list(range(1, 19))
    assert len(set(zip(rows.hidden, rows.window, rows.rate, strict=True))) == 18
    assert rows.validation_ap.dropna().is_monotonic_decreasing


def test_the_paper_preset_stands_beside_the_default(yolo_checkpoint, season, cli):
    assert cli("run", season, "--preset", "paper")[0] == 2
    (season / "throughball.toml").write_text(FEW + ONE + f"[paper_detector]\nweights = '{yolo_checkpoint}'\n")
    assert cli("run", season)[0] == 0
    before = {path: path.stat().st_mtime_ns for path in season.glob("output/*/*")}
    assert cli("run", season, "--preset", "paper")[0] == 0
    assert {path: path.stat().st_mtime_ns for path in before} == before
    training = table(season, "paper/training").query("model == 'passnet'").iloc[0]
    assert (training.preset, training.batch_size, training.stride) == ("paper", 1, 1)
    assert "int8" not in training.differences
    assert "Restarts" not in training.differences
    assert "by preset" in (season / "output/paper/reports/index.html").read_text()
