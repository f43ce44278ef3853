"""Reading a season of events, and identifying a video among its halves: `python -m benchmarks.season_events`."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.footage import data_folder
from benchmarks.sync import noisy_kicks, real_halves
from benchmarks.timing import THROUGHBALL, timed
from throughball.features.labels.annotations import Annotations
from throughball.features.sync.periods import CLOCK_COLUMNS, periods_table
from throughball.season_folder import SeasonFolder
from throughball.settings import VideoFacts
from throughball.tables.event_schemas import EVENTS

MATCHES = 380


def season_file(data: Path, path: Path) -> None:
    """The public set's two real matches, then decoys: the same halves with their minutes shuffled and stretched."""
    rng, real = np.random.default_rng(0), json.loads((data / "events/events_Italy.json").read_bytes())
    with path.open("w") as file:
        file.write(json.dumps(real)[:-1])
        for copy in range(1, MATCHES // 2):
            order, pace = rng.permutation(80), rng.uniform(0.85, 1.15)
            decoys = [
                event
                | {"id": copy * 10**9 + event["id"], "matchId": copy * 10**7 + event["matchId"]}
                | {
                    "eventSec": (order[int(event["eventSec"] // 40)] * 40 + event["eventSec"] % 40) * pace
                    + rng.normal(0, 0.7)
                    + 3
                }
                for event in real
            ]
            file.write(", " + json.dumps(decoys)[1:-1])
        file.write("]")


def main() -> None:
    halves = real_halves(data_folder())
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        (root / "videos").mkdir()
        (root / "events").mkdir()
        season_file(data_folder(), root / "events/season.json")
        timed(f"Read {(root / 'events/season.json').stat().st_size / 1e6:.0f} MB of events", THROUGHBALL, "run", root)
        timed("Run again", THROUGHBALL, "run", root)
        half = next(half for half in halves if half.match_id == "2576175")
        absent = next(half for half in halves if half.match_id == "2576322")
        for name, shown in (("Present", half), ("Absent", absent)):
            kicks = noisy_kicks(shown.passes_s + 77, 3000, np.random.default_rng(0))
            start = time.perf_counter()
            events = SeasonFolder(root).store.read_all(EVENTS, CLOCK_COLUMNS)
            rows = periods_table("video", kicks, 3000, events, Annotations(), VideoFacts())
            found = rows.select(["match_id", "period", "offset_s"]).to_pylist()
            print(f"{name} among {2 * MATCHES} halves: {found} in {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
