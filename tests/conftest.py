import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from tiny_yolo import drawn_frame, train_yolo

from throughball.assets.materialise import materialise
from throughball.cli.main import main
from throughball.demo.match import invent_match
from throughball.demo.render import Stadium, render, write_video
from throughball.season_folder import SeasonFolder
from throughball.steps.season_run import own_failures

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("THROUGHBALL_DATA"):
        pytest.skip("needs real data: set THROUGHBALL_DATA")
    return Path(os.environ["THROUGHBALL_DATA"])


@pytest.fixture(scope="session")
def play():
    return invent_match(seconds=8, fps=10, seed=4)


@pytest.fixture(scope="session")
def match_video(play, tmp_path_factory):
    path = tmp_path_factory.mktemp("rendered") / "match.mp4"
    write_video(path, render(play, Stadium()), 10)
    return path


@pytest.fixture(scope="session")
def finished_season(match_video, tmp_path_factory):
    """Never changed; `season` is a copy to work on."""
    root = tmp_path_factory.mktemp("finished") / "season"
    (root / "videos").mkdir(parents=True)
    shutil.copy(match_video, root / "videos" / "007.mp4")
    assert main(["run", str(root)]) == 0
    return root


@pytest.fixture
def season(finished_season, tmp_path):
    return Path(shutil.copytree(finished_season, tmp_path / "season"))


@pytest.fixture
def cli(capsys):
    """Run the command line in this process; gives its status and everything that it printed."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


@pytest.fixture(scope="session")
def yolo_checkpoint(tmp_path_factory):
    return train_yolo(tmp_path_factory.mktemp("yolo") / "club.pt", ["bench", "sports ball", "Person"], drawn_frame, 350)


@pytest.fixture
def without_dagster(monkeypatch):
    """Runs do the same work, but with no Dagster run around each piece, which takes a second."""

    def engine(season, progress, *_):
        return lambda works: (
            (work, errors_of(SeasonFolder(season.root, season.preset), work, progress)) for work in works
        )

    def errors_of(season, work, progress):
        with own_failures(work) as errors:
            list(materialise(season, work, progress))
        return errors

    monkeypatch.setattr("throughball.orchestration.runs.DagsterRuns", engine)
