import json

import av
import pandas as pd
import pytest
from kloppy import sportscode

from throughball.features.video.decode import Decoder
from throughball.reports.exports.clips import sportscode_xml, web_vtt
from throughball.settings import ExportSettings

NAME = '=<b>"A&B"</b> --> \x07é'


def row(start_s, team=NAME, completed=True):
    return {
        "start_s": start_s,
        "end_s": start_s + 1,
        "team": team,
        "kit": None,
        "player": NAME,
        "completed": completed,
        "review_status": "unreviewed",
    }


def codes(xml, tmp_path):
    (tmp_path / "codes.xml").write_bytes(xml)
    return sportscode.load(str(tmp_path / "codes.xml")).codes


def test_kloppy_reads_our_xml_with_lead_lag_sequences_and_names_as_text(tmp_path):
    passes = [
        row(1),
        row(4),
        row(7, completed=False),
        row(9),
        row(12, "B"),
        row(14, None),
        row(16, None),
        row(18, None),
    ]
    found = codes(sportscode_xml(passes, [row(19.5, "B")], 21, ExportSettings(sequence_passes=3)), tmp_path)
    name = NAME.replace("\x07", " ")
    clips = [(c.code, c.timestamp.total_seconds(), c.end_timestamp.total_seconds()) for c in found]
    assert clips[:3] == [(f"{name} passes", 0, 4), (f"{name} sequences", 0, 10), (f"{name} passes", 1, 7)]
    assert clips[-1] == ("B shots", 16.5, 21)
    assert len(clips) == 10
    assert found[3].labels == {"Player": name, "Outcome": "Incomplete", "Review": "unreviewed"}


def test_subtitles_keep_names_as_text():
    header, cue = web_vtt([row(3661.5)], []).decode().split("\n\n")
    assert header == "WEBVTT"
    assert cue.startswith("01:01:01.500 --> 01:01:02.500\nPass · =&lt;b&gt;")
    assert cue.count("-->") == 1


def test_a_run_exports_what_passes_holds_and_remakes_or_removes_files(season, cli):
    passes, exports = pd.read_parquet(season / "output/passes"), season / "output/exports"
    assert pd.read_csv(exports / "csv/007.csv").start_s.tolist() == passes.start_s.tolist()
    spotted = json.loads((exports / "soccernet/007/results_spotting.json").read_text())["predictions"]
    assert [int(p["position"]) / 1000 for p in spotted if p["label"] == "PASS"] == passes.start_s.tolist()
    (exports / "vtt/007.vtt").unlink()
    assert cli("run", season)[0] == 0
    assert (exports / "vtt/007.vtt").read_text().count("Pass") == len(passes)
    (season / "throughball.toml").write_text("[exports]\nformats = ['mp4']\n")
    assert cli("run", season)[0] == 0
    assert [path.name for path in exports.rglob("*.*")] == ["007.mp4"]
    with av.open(str(exports / "mp4/007.mp4")) as container:
        assert container.streams.video[0].frames == 80
    label_blue = [sample.pixels[-130:-80, 22:30, 2].max() > 200 for sample in Decoder(exports / "mp4/007.mp4")]
    assert label_blue[round((passes.start_s[0] + 0.3) * 5)]
    assert not all(label_blue)


def test_detect_writes_a_file_for_each_video_and_never_over_one(match_video, cli, tmp_path):
    for name in ("a.mp4", "b.mp4"):
        (tmp_path / name).symlink_to(match_video)
    assert cli("detect", tmp_path, "--out", tmp_path / "out.xml")[0] == 0
    assert (
        len(codes((tmp_path / "out-a.xml").read_bytes(), tmp_path))
        == len(codes((tmp_path / "out-b.xml").read_bytes(), tmp_path))
        > 0
    )
    assert cli("detect", tmp_path / "a.mp4", "--out", tmp_path / "a.mp4")[0] == 2


def test_soccernets_own_evaluator_scores_our_json(finished_season, play, tmp_path):
    spotting = pytest.importorskip("SoccerNet.Evaluation.ActionSpotting", reason="`.ci/run` installs it")
    labels = [
        {"gameTime": "1 - 00:00", "label": "PASS", "position": str(round(start * 1000))}
        for start, _ in play.spans("pass")
        if 0.4 < start < 7.5
    ]
    (tmp_path / "007").mkdir()
    (tmp_path / "007/Labels-ball.json").write_text(json.dumps({"annotations": labels}))
    options = {
        "dataset": None,
        "framerate": 25,
        "metric": "at1",
        "label_files": "Labels-ball.json",
        "EVENT_DICTIONARY": {"PASS": 0},
    }
    assert spotting.evaluate(str(tmp_path), str(finished_season / "output/exports/soccernet"), **options)["a_mAP"] > 0.6
