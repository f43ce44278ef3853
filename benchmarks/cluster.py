"""A finished season again on two workers, one of them killed: `.ci/servers python -m benchmarks.cluster SEASON`."""

import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from upath import UPath

from benchmarks.timing import THROUGHBALL
from throughball.steps.catalogue import TABLES

_SETTINGS = """
[folders]
videos = "{url}/videos"
output = "{url}/output"

[cluster]
broker = "redis://:$THROUGHBALL_TEST_PASSWORD@$THROUGHBALL_TEST_BROKER/0"
database = "$THROUGHBALL_TEST_DATABASE"
"""
_VARYING = ["ms_per_patch", "error"]  # a time, and a message with a path


def in_bucket(source: Path, season: Path) -> tuple[Path, str]:
    """A copy of the season's inputs, with its videos and output in a new bucket."""
    bucket = UPath(f"s3://season-{uuid.uuid4().hex[:8]}")
    bucket.fs.mkdir(bucket.path)
    for video in (source / "videos").iterdir():
        (bucket / "videos" / video.name).write_bytes(video.read_bytes())
    shutil.copytree(source, season, ignore=shutil.ignore_patterns("videos", "output", ".throughball"))
    with (season / "throughball.toml").open("a") as settings:
        settings.write(_SETTINGS.format(url=(url := str(bucket).rstrip("/"))))
    return season, url


def busy_worker(workers: list[subprocess.Popen], season: Path) -> subprocess.Popen | None:
    """One that holds a video's or a model's lock."""
    for worker in workers:
        with suppress(psutil.Error):
            held = [
                Path(file.path).parent for child in psutil.Process(worker.pid).children() for file in child.open_files()
            ]
            if season / ".throughball/locks" in held and season / ".throughball/runs" in held:
                return worker
    return None


def differences(first: str, second: str) -> list[str]:
    """The tables that differ between two output folders."""

    def read(output: str, name: str) -> pd.DataFrame:
        return pd.read_parquet(f"{output}/{name}").drop(columns=_VARYING, errors="ignore")

    return [table.name for table in TABLES.values() if not read(first, table.name).equals(read(second, table.name))]


def main(finished: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        season, url = in_bucket(finished, Path(scratch, "season"))
        workers, start = [subprocess.Popen([THROUGHBALL, "worker", season]) for _ in range(2)], time.monotonic()
        run = subprocess.Popen([THROUGHBALL, "run", season])
        while not (time.monotonic() - start > 25 and (victim := busy_worker(workers, season))):
            time.sleep(0.2)
        for process in [psutil.Process(victim.pid), *psutil.Process(victim.pid).children(recursive=True)]:
            process.kill()
        status = run.wait()
        for worker in workers:
            worker.terminate()
            worker.wait()
        print(f"Exit status {status} after {time.monotonic() - start:.0f} s")
        print(f"Tables that differ from one machine's: {differences(str(finished / 'output'), f'{url}/output')}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
