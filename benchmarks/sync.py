"""Sync on real halves with simulated detections: `python -m benchmarks.sync`."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.footage import data_folder
from throughball.features.events.sources import find_event_sources
from throughball.features.sync.evidence import Kicks, Period
from throughball.features.sync.periods import periods_of
from throughball.features.sync.search import search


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


def main() -> None:
    halves = real_halves(data_folder())
    for minutes, trials in ((None, 100), (10, 200), (4, 500)):
        outcomes, errors, refusals = zip(*(trial(halves, seed, minutes) for seed in range(trials)), strict=True)
        counts = ", ".join(f"{outcomes.count(name)} {name}" for name in ("right", "refused", "wrong"))
        print(
            f"{minutes or 'All'} minutes: {counts}; worst offset {max(errors):.2f} s; absent: {sum(refusals)} refused"
        )


if __name__ == "__main__":
    main()
