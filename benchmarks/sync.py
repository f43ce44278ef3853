"""Sync on real halves with simulated detections, and on a season's worth of events: `python -m benchmarks.sync`."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

from assets.season import Season
from benchmarks.footage import data_folder
from benchmarks.timing import THROUGHBALL, timed
from features.events.sources import find_event_sources
from features.labels.annotations import Annotations
from features.settings import VideoFacts
from features.sync.evidence import Kicks, Period
from features.sync.periods import CLOCK_COLUMNS, periods_of, periods_table
from features.sync.search import search
from features.tables.label_schemas import EVENTS

MATCHES = 380


def real_halves(data: Path) -> list[Period]:
    return periods_of(pa.concat_tables(source.read() for source in find_event_sources(data / "events", ())))


def noisy_kicks(times_s: np.ndarray, duration_s: float, rng: np.random.Generator) -> Kicks:
    """30% missed, a false one for every five true, 0.5 s of jitter, and confidences that tell nothing."""
    true = times_s[(times_s > 0) & (times_s < duration_s)]
    found = true[rng.random(len(true)) > 0.3]
    claimed = np.r_[found + rng.normal(0, 0.5, len(found)), rng.uniform(0, duration_s, round(0.2 * len(true)))]
    return Kicks(np.sort(claimed).clip(0, duration_s), np.full(len(claimed), 0.8))


def trial(halves: list[Period], seed: int, minutes: float | None = None) -> tuple[str, float, bool]:
    """The outcome with the match among the events, its offset's error, and whether the video is refused without it."""
    rng = np.random.default_rng(seed)
    half = halves[seed % len(halves)]
    offset_s = rng.uniform(0, 300) if minutes is None else -rng.uniform(0, half.last_s - minutes * 60)
    duration_s = offset_s + half.last_s + 30 if minutes is None else minutes * 60
    kicks = noisy_kicks(half.passes_s + offset_s, duration_s, rng)
    found = search(kicks, duration_s, halves).stretches
    error_s = max((abs(stretch.offset_s - offset_s) for stretch in found), default=0.0)
    outcome = "refused" if not found else "right" if all(s.period is half for s in found) and error_s < 1 else "wrong"
    return outcome, error_s, not search(kicks, duration_s, [h for h in halves if h.match_id != half.match_id]).stretches


def season_file(data: Path, path: Path) -> None:
    """The public set's two real matches, then decoys: the same halves with their minutes shuffled and stretched."""
    rng, real = np.random.default_rng(0), json.loads((data / "events/events_Italy.json").read_bytes())
    with path.open("w") as file:
        file.write(json.dumps(real)[:-1])
        for copy in range(1, MATCHES // 2):
            order, pace = rng.permutation(75), rng.uniform(0.85, 1.15)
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
    for minutes, trials in ((None, 100), (10, 200), (4, 500)):
        outcomes, errors, refusals = zip(*(trial(halves, seed, minutes) for seed in range(trials)), strict=True)
        counts = ", ".join(f"{outcomes.count(name)} {name}" for name in ("right", "refused", "wrong"))
        print(
            f"{minutes or 'All'} minutes: {counts}; worst offset {max(errors):.2f} s; absent: {sum(refusals)} refused"
        )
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
            events = Season(root).store.read_all(EVENTS, CLOCK_COLUMNS)
            rows = periods_table("video", kicks, 3000, events, Annotations(), VideoFacts())
            found = rows.select(["match_id", "period", "offset_s"]).to_pylist()
            print(f"{name} among {2 * MATCHES} halves: {found} in {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
