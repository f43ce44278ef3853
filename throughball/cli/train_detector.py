"""`throughball train-detector`."""

from pathlib import Path

from throughball.models.detector.recipe import train_detector
from throughball.plumbing.progress import progress_display


def train(data: Path, out: Path, steps: int, seed: int, *, from_scratch: bool) -> int:
    with progress_display() as progress:
        figures = train_detector(data, out, steps, seed, progress, from_scratch=from_scratch)
    print(f"Wrote {out}. Name it in the setting detector.weights, or with `detect --detector`.")
    for name, own in figures.items():
        print(f"The {name} detector, on the validation frames:\n{own}")
    return 0
