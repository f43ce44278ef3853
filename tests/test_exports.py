import json
import re
from pathlib import Path

import av
import pandas as pd
import pytest
from kloppy import sportscode

from throughball.errors import UsageError
from throughball.features.video.decode import Decoder
from throughball.plumbing.progress import silent
from throughball.reports.exports.batch import BatchExport
from throughball.reports.exports.clips import sportscode_xml, web_vtt
from throughball.settings import ExportSettings
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.pass_schemas import PASSES, SHOTS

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
    assert list(pd.read_csv(exports / "csv_shots/007.csv"))[:-2] == SHOTS.schema.names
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


def tables_of(key, passes_s=(1.2,), shots_s=(5.5,), offset_s=3.0):
    """A video of 8 s, whose picture starts `offset_s` after its sound."""
    kicks = {"video": key, "source": "detected", "confidence": 0.9, "review_status": "unreviewed", "kit": "red"}
    return {
        FRAMES: FRAMES.build(video=key, until_s=[8.0], player_offset_s=offset_s),
        PASSES: PASSES.build(**kicks, start_s=list(passes_s), end_s=[start_s + 1 for start_s in passes_s]),
        SHOTS: SHOTS.build(**kicks, start_s=list(shots_s)),
    }


def exported(out, tables_by_path):
    """Export the videos as `detect` does. One whose tables are None has failed."""
    export = BatchExport(out, {Path(path).stem: [Path(path)] for path in tables_by_path}, ExportSettings())
    for path, tables in tables_by_path.items():
        if tables:
            export.add(Path(path).stem, tables, silent)
    return export.finish()


def test_what_is_played_beside_the_video_is_on_the_players_timeline(tmp_path):
    for ending in ("vtt", "xml", "json"):
        exported(tmp_path / f"x.{ending}", {"a.mkv": tables_of("a")})
    assert re.findall(r"(\S+) -->", (tmp_path / "x.vtt").read_text()) == ["00:00:04.200", "00:00:08.500"]
    clips = sportscode.load(str(tmp_path / "x.xml")).codes
    assert [(c.timestamp.total_seconds(), c.end_timestamp.total_seconds()) for c in clips] == [(1.2, 7.2), (5.5, 11)]
    spotted = json.loads((tmp_path / "x.json").read_text())["predictions"]
    assert [(p["label"], p["position"], p["gameTime"]) for p in spotted] == [
        ("PASS", "4200", "1 - 00:04"),
        ("SHOT", "8500", "1 - 00:08"),
    ]


@pytest.mark.parametrize(("ending", "read"), [("csv", pd.read_csv), ("PARQUET", pd.read_parquet)])
def test_tables_keep_their_clock_and_the_shots_lie_beside_the_passes(ending, read, tmp_path):
    out, shots = tmp_path / f"x.{ending}", tmp_path / f"x.shots.{ending}"
    said = exported(out, {"a.mkv": tables_of("a"), "b.mkv": tables_of("b", offset_s=0.0), "c.mkv": None})
    assert said == f"Wrote 2 passes from 2 of 3 videos to {out}, and 2 shots to {shots}"
    assert read(out).start_s.tolist() == [1.2, 1.2]
    assert read(shots)[["video", "start_s"]].to_numpy().tolist() == [["a", 5.5], ["b", 5.5]]
    exported(out, {"a.mkv": tables_of("a", shots_s=())})
    assert read(shots).empty


def test_csv_has_the_players_times_after_the_tables_columns(tmp_path):
    exported(tmp_path / "x.csv", {"a.mkv": tables_of("a")})
    passes = pd.read_csv(tmp_path / "x.csv")
    assert list(passes) == [*PASSES.schema.names, "player_start_s", "player_end_s"]
    assert passes.iloc[0, -2:].tolist() == [4.2, 5.2]
    assert pd.read_csv(tmp_path / "x.shots.csv").player_end_s.isna().all()


def test_other_formats_get_a_file_for_each_video_and_never_one_over_a_video(tmp_path):
    exported(tmp_path / "x.json", {"a.mp4": tables_of("a"), "b.mp4": tables_of("b")})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["x-a.json", "x-b.json"]
    with pytest.raises(UsageError, match="is one of the videos"):
        exported(tmp_path / "a.mp4", {tmp_path / "a.mp4": None})


def test_a_games_two_halves_are_also_written_together(tmp_path):
    exported(tmp_path / "x.json", {f"game/{key}.mkv": tables_of(key) for key in ("2_720p", "1_720p")})
    assert [p["half"] for p in json.loads((tmp_path / "x.json").read_text())["predictions"]] == ["1", "1", "2", "2"]
    assert [p["half"] for p in json.loads((tmp_path / "x-2_720p.json").read_text())["predictions"]] == ["2", "2"]
