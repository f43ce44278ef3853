"""The comparison from each RoboCup venue to the other: `python -m benchmarks.ball_descriptors DIR`."""

import json
import sys
from pathlib import Path

import pandas as pd

from benchmarks.footage import data_folder
from benchmarks.timing import THROUGHBALL, timed
from throughball.reports.ball.tables import grids


def main(scratch: Path) -> None:
    for train in (["430"], ["431", "432"]):
        season = scratch / "+".join(train)
        season.mkdir(parents=True, exist_ok=True)
        folder = json.dumps(str(data_folder().absolute() / "robocup"))
        (season / "throughball.toml").write_text(f"[folders]\nball = {folder}\n[ball]\ntrain = {json.dumps(train)}\n")
        timed(f"Trained on {' and '.join(train)}", THROUGHBALL, "run", season)
        for grid in grids(pd.read_parquet(season / "output/descriptor_comparison"))[:4]:
            print(grid.title, grid.markdown(), grid.note, "", sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
