"""Every interface, small and large, with peak memory: `python -m benchmarks.speed SCRATCH_FOLDER [PART...]`."""

import argparse
import json
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from benchmarks import ball_speed
from benchmarks.footage import joined, looped
from benchmarks.timing import THROUGHBALL, served, timed
from throughball.models.resnet18 import imagenet_file

MINUTES = 45
_LAUNCH = """mutation { launchRun(executionParams: {
  selector: {repositoryLocationName: "throughball", repositoryName: "__repository__", jobName: "throughball_video"},
  executionMetadata: {tags: [{key: "dagster/partition", value: "video"}]}}) { __typename } }"""


def season_with(folder: Path, video: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "videos").mkdir(parents=True)
    (folder / "videos/video.mp4").symlink_to(video.absolute())
    return folder


def per_minute(kind: str, source: Path, seconds: int) -> float:
    command = [sys.executable, "-m", "benchmarks.stock", kind, looped(source, seconds)]
    cost_s = float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()[-1]) * 60 / seconds
    print(f"{kind + f', timed on {seconds} s':<44}{cost_s:8.1f} s a minute", flush=True)
    return cost_s


def half(scratch: Path) -> None:
    source = joined(scratch)
    timed("run, 5 minutes", THROUGHBALL, "run", season_with(scratch / "five", looped(source, 300)))
    season = season_with(scratch / "half", looped(source, MINUTES * 60))
    ours = timed(f"run, {MINUTES} minutes", THROUGHBALL, "run", season) / MINUTES
    print(f"Its tables: {sum(file.stat().st_size for file in season.glob('output/*/*.parquet')) / 1e6:.1f} MB")
    for kind, seconds in (("stock", 60), ("paper", 20), ("decode", 240)):
        print(f"  that is {per_minute(kind, source, seconds) / ours:.2f} times the cost of `run`")
    timed("run, nothing to do", THROUGHBALL, "run", season)
    timed("status", THROUGHBALL, "status", season)
    for table, name in (("ball_track", "track the ball again"), ("exported_files", "export again")):
        (season / "output" / table / "part-video.parquet").unlink()
        timed(f"run, {name}", THROUGHBALL, "run", season)
    (season / "annotations").mkdir()
    (season / "annotations/video.csv").write_text("start_s,end_s\n1,2\n")
    timed("run, after an annotation", THROUGHBALL, "run", season)


def full_hd(scratch: Path) -> None:
    source = joined(scratch, 1080, 50, 8, seconds=30)
    ours = (
        timed("run, 4 minutes of 1080p at 50 fps", THROUGHBALL, "run", season_with(scratch / "hd", looped(source, 240)))
        / 4
    )
    for kind, seconds in (("stock", 20), ("decode", 60)):
        print(f"  that is {per_minute(kind, source, seconds) / ours:.2f} times the cost of `run`")


def commands(scratch: Path) -> None:
    source = joined(scratch)
    timed("--help", THROUGHBALL, "--help")
    for seconds, ending in ((10, "parquet"), (300, "xml"), (60, "mp4")):
        timed(
            f"detect, {seconds} s, as .{ending}",
            THROUGHBALL,
            "detect",
            looped(source, seconds),
            "--out",
            scratch / f"out.{ending}",
        )
    season = season_with(scratch / "ui", looped(source, 60))
    with served("ui", season) as url:
        while True:
            request = urllib.request.Request(
                f"{url}/graphql", json.dumps({"query": _LAUNCH}).encode(), {"content-type": "application/json"}
            )
            start = time.perf_counter()
            if b"LaunchRunSuccess" in urllib.request.urlopen(request).read():
                break
            time.sleep(1)
        while not (season / "output/videos/part-video.parquet").exists():
            time.sleep(0.1)
        print(f"{'a materialisation from the UI, 60 s':<44}{time.perf_counter() - start:8.1f} s")


def demo(scratch: Path) -> None:
    """Sync, training, reports and the ball branch, small. `season_events` and `training` time them large."""
    shutil.rmtree(season := scratch / "demo", ignore_errors=True)
    timed("demo", THROUGHBALL, "demo", season)
    for name, files in {
        "sync again": "periods/part-*",
        "train one model again": "training/part-Mixed--passnet.parquet",
        "both reports again": "reports/*",
        "compare descriptors again": "descriptor_comparison/part-*",
    }.items():
        for file in (season / "output").glob(files):
            file.unlink()
        timed(f"run, {name}", THROUGHBALL, "run", season)
    ball_speed.main(season)


def main() -> None:
    parts = {part.__name__: part for part in (half, full_hd, commands, demo)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="keeps the footage between runs")
    parser.add_argument("parts", nargs="*", default=parts, help=f"default: {' '.join(parts)}")
    args = parser.parse_args()
    imagenet_file()  # the one download is not timed
    for name in args.parts:
        parts[name](args.scratch.absolute())


if __name__ == "__main__":
    main()
