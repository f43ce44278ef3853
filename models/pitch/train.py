"""Train the bundled pitch model: `python -m throughball.models.pitch.train PITCH_FOLDER OUT.safetensors`."""

import argparse
import shutil
from pathlib import Path

import numpy as np
import torch

from throughball.features.pitch.markings import Floats
from throughball.models.fitting import best_device, seeded_training
from throughball.models.networks.calibration import measure_ranges
from throughball.models.networks.graph import Weights
from throughball.models.networks.runtime import runner
from throughball.models.pitch.architecture import layout_network, line_network
from throughball.models.pitch.augment import Pictures
from throughball.models.pitch.fit_layout import fit_layout_network, real_examples
from throughball.models.pitch.fit_lines import fit_line_network
from throughball.models.pitch.labelled_frames import (
    HELD_OUT_CLIPS,
    TRAINING_SETS,
    PitchFrame,
    read_cameras,
    read_frames,
)
from throughball.models.pitch.model import Networks, PitchModel
from throughball.models.pitch.reader import fit_to_canvas
from throughball.models.pitch.sketches import Example
from throughball.plumbing.progress import Progress, progress_display
from throughball.settings import Inference

LINE_STEPS, LAYOUT_STEPS = 7500, 9000
_STEPS_A_REAL_SKETCH = 4
_RANGE_SAMPLES = 32


def train(
    frames: list[PitchFrame], cameras: Floats, steps: tuple[int, int], seed: int, checkpoints: Path, progress: Progress
) -> PitchModel:
    """Train the line network and then the layout network, for these numbers of steps. `cameras` are real TV poses."""
    with seeded_training(seed, best_device()):
        pictures = Pictures(frames, cameras, torch.device(best_device()), seed)
        weights = fit_line_network(pictures, steps[0], seed, checkpoints / "line.safetensors", progress)
        weights, examples = with_real_examples(weights, frames, steps[1] // _STEPS_A_REAL_SKETCH + 1, seed)
        checkpoint = checkpoints / "layout.safetensors"
        weights |= fit_layout_network(cameras, lambda: examples, steps[1], seed, checkpoint, progress)
    return finished(weights, examples)


def with_real_examples(
    weights: Weights, frames: list[PitchFrame], count: int, seed: int
) -> tuple[Weights, list[Example]]:
    """The line network's weights with their int8 ranges, and its sketches of `count` views of the real frames."""
    sample = frames[:: len(frames) // _RANGE_SAMPLES + 1]
    weights = weights | measure_ranges(line_network(), weights, (fit_to_canvas(own.picture)[0][None] for own in sample))
    network = runner(line_network(), weights, Inference(threads=1))
    return weights, real_examples(frames, network, count, np.random.default_rng(seed))


def finished(weights: Weights, examples: list[Example]) -> PitchModel:
    """The model, with the layout network's int8 ranges measured on real sketches."""
    ranges = measure_ranges(layout_network(), weights, (example.sketch[None] for example in examples[:_RANGE_SAMPLES]))
    return PitchModel(Networks(line_network(), layout_network()), weights | ranges)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pitch", type=Path, help=f"holds camera_paths.csv and the folders {' and '.join(TRAINING_SETS)}"
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("--line-steps", type=int, default=LINE_STEPS)
    parser.add_argument("--layout-steps", type=int, default=LAYOUT_STEPS)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    frames = [own for name in TRAINING_SETS for own in read_frames(args.pitch / name) if own.clip not in HELD_OUT_CLIPS]
    steps, checkpoints = (args.line_steps, args.layout_steps), args.out.with_suffix(".checkpoints")
    with progress_display() as progress:
        model = train(frames, read_cameras(args.pitch / "camera_paths.csv"), steps, args.seed, checkpoints, progress)
    model.save(args.out, steps=steps, seed=args.seed, frames=len(frames))
    shutil.rmtree(checkpoints)


if __name__ == "__main__":
    main()
