"""What is missing, moved, replaced or damaged is never taken for deleted, and old and new are never mixed."""

import errno
import os
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from clips import write_clip

import throughball
from throughball.assets.materialise import materialise
from throughball.errors import OutOfDateError
from throughball.features.video import one_decode
from throughball.plumbing.progress import silent
from throughball.season_folder import SeasonFolder
from throughball.steps.plan import Work

pytestmark = pytest.mark.usefixtures("without_dagster")


def parts(season):
    """Every file that a reader sees, with its content."""
    files = (path for path in season.glob("output/[!.]*/**/*") if path.is_file() and path.parent.name != "reports")
    return {path.relative_to(season): path.read_bytes() for path in files}


def entry(season, name):
    status = throughball.Season(season).status()
    return next(entry for entry in status.videos + status.season if entry.name == name)


def review(season, key, start_s=0.3):
    """A format 1 review that adds one pass."""
    folder = SeasonFolder(season)
    stamp = f"# Throughball review format 1 for video sha256 {folder.hash_of(folder.video_file(key))}"
    (season / "annotations").mkdir(exist_ok=True)
    (season / f"annotations/{key}.review.csv").write_text(
        f"{stamp}\nstart_s,end_s,kind\n{start_s},{start_s + 0.1},pass\n"
    )


def added(season):
    passes = pd.read_parquet(season / "output/passes").query("review_status == 'added'")
    return dict(zip(passes.video, passes.start_s, strict=True))


@pytest.fixture
def no_decoding(monkeypatch):
    return lambda: monkeypatch.setattr(one_decode, "analyse_video", lambda *_, **__: pytest.fail("decoded again"))


@pytest.mark.parametrize("folder", ["events", "annotations", "ball"])
@pytest.mark.parametrize("how", ["setting", "link", "inner link"])
def test_a_folder_that_should_be_there_and_is_not_stops_the_run(folder, how, season, cli):
    if how == "setting":
        (season / "throughball.toml").write_text(f"[folders]\n{folder} = 'unplugged'\n")
    else:
        link = season / folder / ("round 1" if how == "inner link" else "")
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(season / "unplugged")
    before = parts(season)
    for command in ("run", "status"):
        status, printed = cli(command, season)
        assert status == 2
        assert ("unplugged" if how != "link" else f"{folder} folder is not there") in printed
    assert parts(season) == before
    assert len(throughball.Season(season).passes)


@pytest.mark.parametrize("how", ["unplugged", "unmounted", "forbidden"])
def test_videos_out_of_reach_keep_their_rows_and_exports(how, season, cli, tmp_path, monkeypatch):
    (disk := tmp_path / "disk").mkdir()
    write_clip(disk / "a.mp4", [0])
    (season / "videos/round 1").symlink_to(disk)
    assert cli("run", season)[0] == 0
    before, scandir = parts(season), os.scandir

    def forbid(path):
        if str(path).endswith("round 1"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    if how == "forbidden":
        monkeypatch.setattr(os, "scandir", forbid)
    else:
        shutil.rmtree(disk)
    if how == "unmounted":
        disk.mkdir()
    status, printed = cli("run", season)
    assert (status, parts(season)) == (1, before)
    assert "round 1" in printed
    assert entry(season, "round 1__a").state == "failed"
    (season / "videos/round 1").unlink()
    assert "round 1__a: no longer in the videos folder" in cli("run", season)[1]
    assert set(pd.read_parquet(season / "output/videos").video) == {"007"}


def test_a_video_that_has_moved_off_a_linked_disk_counts_once(season, cli, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    write_clip(disk / "a.mp4", [0])
    (season / "videos/round 1").symlink_to(disk)
    assert cli("run", season)[0] == 0
    shutil.move(disk / "a.mp4", season / "videos/a.mp4")
    assert cli("run", season)[0] == 0
    assert set(pd.read_parquet(season / "output/videos").video) == {"007", "a"}


def test_a_moved_video_keeps_its_review_and_is_not_decoded_again(season, cli, no_decoding):
    review(season, "007")
    assert cli("run", season)[0] == 0
    before = pd.read_parquet(season / "output/passes")
    no_decoding()
    for old, new in (("007", "round 1/Roma"), ("round 1/Roma", "Lazio")):
        (season / f"videos/{new}.mp4").parent.mkdir(exist_ok=True)
        (season / f"videos/{old}.mp4").rename(season / f"videos/{new}.mp4")
        status, printed = cli("run", season)
        after = pd.read_parquet(season / "output/passes")
        assert (status, set(after.video)) == (0, {new.replace("/", "__")})
        assert "not used" not in printed
        pd.testing.assert_frame_equal(*(rows.drop(columns=["video", "pass_id"]) for rows in (after, before)))


def test_two_videos_that_swap_names_swap_reviews(season, cli, no_decoding):
    write_clip(season / "videos/other.mp4", [0, 0.5, 1])
    review(season, "007", 0.3)
    review(season, "other", 0.6)
    assert cli("run", season)[0] == 0
    no_decoding()
    for old, new in (("007", "aside"), ("other", "007"), ("aside", "other")):
        (season / f"videos/{old}.mp4").rename(season / f"videos/{new}.mp4")
    assert cli("run", season)[0] == 0
    assert added(season) == {"other": 0.3, "007": 0.6}


def test_a_replaced_video_leaves_nothing_of_the_old_file(season, cli, no_decoding):
    review(season, "007")
    assert cli("run", season)[0] == 0
    video = season / "videos/007.mp4"
    original = video.read_bytes()
    write_clip(video, [0, 0.5])
    status, printed = cli("run", season)
    assert status == 1
    assert "made on another version of its video" in printed
    assert pd.read_parquet(season / "output/passes").empty
    assert not [path for path in season.glob("output/exports/**/*") if path.is_file()]
    assert "made on another version" in (season / "output/reports/index.html").read_text()
    video.write_bytes(original)
    no_decoding()
    assert cli("run", season)[0] == 0
    assert added(season) == {"007": 0.3}


def test_passes_alone_are_refused_for_a_replaced_video(season):
    write_clip(season / "videos/007.mp4", [0])
    before = parts(season)
    with pytest.raises(OutOfDateError, match="its video has changed; materialise frames"):
        list(materialise(SeasonFolder(season), Work(("passes",), "007"), silent))
    assert parts(season) == before


def test_only_report_makes_what_the_report_needs_and_dates_it(season, cli):
    shutil.rmtree(season / "output/reports")
    write_clip(season / "videos/new.mp4", [0])
    assert cli("run", season, "--only", "report")[0] == 0
    page = (season / "output/reports/index.html").read_text()
    assert "new: passes are missing" in page
    assert f"Written on {pd.Timestamp.now():%Y}-" in page


def spoil_a_page(path):
    column = pq.read_metadata(path).row_group(0).column(pq.read_schema(path).get_field_index("x_px"))
    with path.open("r+b") as file:
        file.seek(column.data_page_offset + column.total_compressed_size - 8)
        file.write(b"\xff\x00" * 2)


def test_a_part_with_damaged_pages_is_named_and_made_again(season, cli):
    part, before = season / "output/ball_track/part-007.parquet", pd.read_parquet(season / "output/ball_track")
    assert entry(season, "007").state == "done"
    spoil_a_page(part)
    assert entry(season, "007").why == f"{part} is damaged"
    assert cli("run", season)[0] == 0
    pd.testing.assert_frame_equal(pd.read_parquet(part), before)


@pytest.mark.parametrize("found_by", ["retry", "reading"])
def test_damage_that_changes_no_file_time_is_found_too(found_by, season, cli, monkeypatch):
    part, before = season / "output/ball_track/part-007.parquet", pd.read_parquet(season / "output/ball_track")
    status, stat = part.stat(), Path.stat
    assert entry(season, "007").state == "done"
    spoil_a_page(part)
    monkeypatch.setattr(Path, "stat", lambda path, **options: status if path == part else stat(path, **options))
    if found_by == "reading":
        with pytest.raises(throughball.ThroughballError, match=f"{part}: damaged"):
            throughball.Season(season).table("ball_track")
    assert cli("run", season, *["--retry"] * (found_by == "retry"))[0] == 0
    pd.testing.assert_frame_equal(pd.read_parquet(part), before)


def test_an_event_file_that_breaks_keeps_its_last_good_events(season, play, cli):
    from throughball.demo.paperwork import wyscout_json

    (season / "events").mkdir()
    (season / "events/1.json").write_bytes(wyscout_json(1, "AB", [(play, -50)])[0])
    (season / "throughball.toml").write_text("[videos.007]\nmatch = '1'\nperiods = [{ period = 1, offset_s = -50 }]\n")
    assert cli("run", season)[0] == 0
    before = parts(season)
    (season / "events/1.json").write_text('{"events": [')
    status, printed = cli("run", season)
    assert (status, parts(season)) == (1, before)
    assert "1.json" in printed
    assert entry(season, "(events)").state == "failed"


def test_settings_name_a_video_however_its_accents_are_typed(season, cli):
    (season / "videos/007.mp4").rename(season / "videos/Citt\u00e0.mp4")
    (season / "throughball.toml").write_text('[videos."Citta\u0300"]\nmatch = "9"\n', encoding="utf-8")
    assert cli("run", season, "--video", "Citta\u0300")[0] == 0
    assert pd.read_parquet(season / "output/videos").match_id.tolist() == ["9"]
