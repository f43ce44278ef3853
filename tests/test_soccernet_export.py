"""A season in SoccerNet's layout gives one file a game, which stays right as its halves come and go."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import PurePath
from threading import Barrier, BrokenBarrierError

import pytest

from throughball.errors import InputError
from throughball.reports.exports import soccernet
from throughball.season_folder import SeasonFolder
from throughball.steps.exports import exported_files
from throughball.steps.update import retire, update
from throughball.steps.video import Video
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.video_schemas import EXPORTS

GAME = "england_epl/2014-2015/2015-05-17 - 18-00 Manchester United 1 - 1 Arsenal"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "videos" / GAME).mkdir(parents=True)
    for name in ("1_720p.mkv", "2_720p.mkv", "1_224p.mkv"):
        (tmp_path / "videos" / GAME / name).write_text(name)
    return tmp_path


def video(root, name):
    return Video(SeasonFolder(root), f"{GAME}/{name}".replace("/", "__"))


def export(root, name, *starts_s):
    """Run the export step alone, as if these passes had been found in the video."""
    own = video(root, name)
    own.made[SHOTS] = SHOTS.empty()
    own.made[FRAMES] = FRAMES.build(video=own.key, until_s=[2700.0])
    own.made[PASSES] = PASSES.build(video=own.key, start_s=list(starts_s), source="detected", confidence=0.9)
    own.write(EXPORTS, exported_files.function(own, [EXPORTS])[EXPORTS], "any")


def game_file(root):
    return root / "output/exports/soccernet" / GAME / "results_spotting.json"


def spotted(root):
    return [(p["half"], int(p["position"]) / 1000) for p in json.loads(game_file(root).read_text())["predictions"]]


@pytest.mark.parametrize(
    ("path", "game", "half"),
    [
        (f"{GAME}/2_224p.mkv", GAME, "2"),
        (f"{GAME}/1_HQ.mkv", GAME, "1"),
        (f"{GAME}/720p.mp4", GAME, "1"),
        ("2_720p.mkv", "key", "2"),
        ("round 1/Roma 2.mp4", "key", "1"),
    ],
)
def test_a_videos_name_gives_its_game_and_half(path, game, half):
    placed = soccernet.Half.of("key", PurePath(path))
    assert (placed.game, placed.number) == (game, half)


def test_redoing_or_removing_a_half_leaves_the_other(root):
    export(root, "2_720p", 20.0)
    export(root, "1_720p", 10.0, 11.0)
    assert spotted(root) == [("1", 10), ("1", 11), ("2", 20)]
    export(root, "1_720p", 12.0)
    assert spotted(root) == [("1", 12), ("2", 20)]
    (root / "videos" / GAME / "2_720p.mkv").unlink()
    retire(video(root, "2_720p"))
    assert spotted(root) == [("1", 12)]
    assert exported_files.is_whole(video(root, "1_720p"))
    retire(video(root, "1_720p"))
    assert not game_file(root).parent.exists()


def test_a_half_that_can_no_longer_be_read_leaves_the_file(root):
    export(root, "1_720p", 10.0)
    export(root, "2_720p", 20.0)
    with pytest.raises(InputError, match="not a video"):
        list(update(video(root, "1_720p"), [FRAMES]))
    assert spotted(root) == [("2", 20)]


@pytest.mark.parametrize("order", [("1_720p", "1_224p"), ("1_224p", "1_720p")])
def test_of_two_sizes_of_a_half_the_larger_counts_until_it_goes(order, root):
    for name in order:
        export(root, name, float(name[2:5]))
    assert spotted(root) == [("1", 720)]
    assert all(exported_files.is_whole(video(root, name)) for name in order)
    retire(video(root, "1_720p"))
    assert not exported_files.is_whole(video(root, "1_224p"))


def test_a_damaged_file_is_missing_each_half_until_that_half_is_exported(root):
    export(root, "1_720p", 10.0)
    export(root, "2_720p", 20.0)
    game_file(root).write_text('{"predictions": [')
    export(root, "1_720p", 10.0)
    assert [exported_files.is_whole(video(root, name)) for name in ("1_720p", "2_720p")] == [True, False]


def test_two_runs_at_once_lose_no_half(root, monkeypatch):
    read, both_have_read = soccernet.read_results, Barrier(2)

    def read_and_wait(path):  # without a lock, both would now write a file that lacks the other's half
        results = read(path)
        with suppress(BrokenBarrierError):
            both_have_read.wait(timeout=0.5)
        return results

    monkeypatch.setattr(soccernet, "read_results", read_and_wait)
    with ThreadPoolExecutor() as runs:
        list(runs.map(lambda half: export(root, f"{half}_720p", 10.0 * half), (1, 2)))
    assert spotted(root) == [("1", 10), ("2", 20)]


def test_soccernets_own_evaluator_finds_both_halves(root):
    spotting = pytest.importorskip("SoccerNet.Evaluation.ActionSpotting", reason="`make install` installs it")
    starts_s = {1: (10.0, 75.5), 2: (30.0, 2000.0)}
    labels = [
        {"gameTime": f"{half} - 00:00", "label": "PASS", "position": str(round(start_s * 1000))}
        for half, own in starts_s.items()
        for start_s in own
    ]
    (root / "labels" / GAME).mkdir(parents=True)
    (root / "labels" / GAME / "Labels-ball.json").write_text(json.dumps({"annotations": labels}))

    def score():
        folders = str(root / "labels"), str(root / "output/exports/soccernet")
        options = {"dataset": None, "framerate": 25, "metric": "at1", "label_files": "Labels-ball.json"}
        return spotting.evaluate(*folders, EVENT_DICTIONARY={"PASS": 0}, **options)["a_mAP"]

    export(root, "1_720p", *starts_s[1])
    assert score() < 0.6
    export(root, "2_720p", *starts_s[2])
    assert score() == pytest.approx(1)
