"""`throughball run` beside the stock script, on the same footage: `python -m benchmarks.speed SCRATCH_FOLDER`."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.footage import make_footage
from benchmarks.timing import THROUGHBALL, timed
from models.resnet18 import imagenet_file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="keeps the footage between runs")
    parser.add_argument("--minutes", type=float, default=5)
    args = parser.parse_args()
    video = make_footage(args.scratch / f"footage_{args.minutes:g}.mp4", args.minutes * 60).absolute()
    imagenet_file()  # the one download is not timed
    with tempfile.TemporaryDirectory() as season:
        Path(season, "videos").mkdir()
        Path(season, "videos", video.name).symlink_to(video)
        ours = timed("throughball run", THROUGHBALL, "run", season)
        timed("throughball run, nothing to do", THROUGHBALL, "run", season)
        timed("throughball detect", THROUGHBALL, "detect", video, "--out", Path(season, "passes.parquet"))
    stock = timed("stock script", sys.executable, "-m", "benchmarks.stock", video)
    print(f"`run` is {stock / ours:.2f} times as fast as the stock script")


if __name__ == "__main__":
    main()
