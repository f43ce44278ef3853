"""Sync from real pixels: `python -m benchmarks.sync_clips SCRATCH_FOLDER`.

The clips are joined into four minutes. Their labelled passes, shifted and jittered, lie among the real matches.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.footage import clip_lengths_s, data_folder, joined
from throughball import Season
from throughball.season_folder import SeasonFolder
from throughball.tables.label_schemas import PERIODS

OFFSET_S, JITTER_S, TRIALS = -600.0, 0.5, 10


def main(scratch: Path) -> None:
    root = scratch / "joined"
    (root / "videos").mkdir(parents=True, exist_ok=True)
    shutil.copy(joined(scratch), root / "videos/joined.mp4")
    shutil.copytree(data_folder() / "events", root / "events", dirs_exist_ok=True, copy_function=shutil.copyfile)
    lengths_s = clip_lengths_s()
    labels = pd.read_csv(data_folder() / "clips/passes.csv").query("kind == 'pass'")
    starts_s = labels.start_s + labels.video.map(lengths_s.cumsum() - lengths_s)
    own, found = root / "events/clips.json", []
    for seed in [*range(TRIALS), None]:
        own.unlink(missing_ok=True)
        if seed is not None:
            times_s = starts_s - OFFSET_S + np.random.default_rng(seed).normal(0, JITTER_S, len(starts_s))
            event = {"matchId": 1, "matchPeriod": "2H", "eventName": "Pass"}
            own.write_text(json.dumps([event | {"id": n, "eventSec": time_s} for n, time_s in enumerate(times_s)]))
        Season(root).run(only="passes")
        found.append(
            SeasonFolder(root).store.read(PERIODS, "joined").select(["match_id", "offset_s", "evidence"]).to_pylist()
        )
    print(f"True offset {OFFSET_S}; the last trial has only decoys", *found, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
