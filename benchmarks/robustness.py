"""Event F1 on altered copies of the clips: `python -m benchmarks.robustness SCRATCH_FOLDER`."""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.footage import altered, clip_lengths_s, clips, encode, joined, pictures
from benchmarks.scoring import event_counts
from benchmarks.timing import THROUGHBALL, timed
from throughball.models.metrics.frames import f1


def copies(scratch: Path) -> dict[str, list[Path]]:
    made = {"as they are": clips(), "joined": [joined(scratch)]}
    made["540p at 1 Mbit/s"] = [
        encode(scratch / "small" / c.name, pictures(c, 540), 540, megabits=1, preset="veryfast") for c in clips()
    ]
    for change in ("mirrored", "darkened"):
        made[change] = [
            encode(scratch / change / c.name, (altered(p, change) for p in pictures(c)), megabits=4, preset="superfast")
            for c in clips()
        ]
    return made


def unjoined(passes: pd.DataFrame, lengths_s: pd.Series) -> pd.DataFrame:
    starts_s = lengths_s.cumsum() - lengths_s
    offset = starts_s.iloc[starts_s.searchsorted(passes.start_s, "right") - 1]
    return passes.assign(
        video=offset.index, start_s=passes.start_s - offset.to_numpy(), end_s=passes.end_s - offset.to_numpy()
    )


def main(scratch: Path) -> None:
    for name, videos in copies(scratch).items():
        timed(name, THROUGHBALL, "detect", *videos, "--out", scratch / "passes.parquet")
        passes = pd.read_parquet(scratch / "passes.parquet")
        if name == "joined":
            passes = unjoined(passes, clip_lengths_s())
        counts = event_counts(passes, "pass")
        print(f"  event F1 {f1(*counts):.3f}: {counts[0]} right, {counts[1]} false, {counts[2]} missed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
