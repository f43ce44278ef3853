"""From a data set in YOLO's layout to a detector's file: train, calibrate, save and measure."""

import shutil
from pathlib import Path

from throughball.errors import UsageError
from throughball.features.yolo_layout import load_dataset
from throughball.models.detector.architecture import ARCHITECTURE
from throughball.models.detector.calibrate import UNCALIBRATED, with_calibration, with_ranges
from throughball.models.detector.evaluate import DetectorFigures, evaluate
from throughball.models.detector.heat_map import HeatMapDetector, HeatMapModel
from throughball.models.detector.train import train_networks
from throughball.models.weights_file import DETECTOR
from throughball.plumbing.files import check_writable
from throughball.plumbing.progress import Progress
from throughball.settings import Inference
from throughball.tables.store import fingerprint


def train_detector(
    data: Path, out: Path, steps: int, seed: int, progress: Progress, *, from_scratch: bool
) -> dict[str, DetectorFigures]:
    """Write a detector for the frames of `data` to `out`. A call that was stopped goes on from its checkpoint.

    Return figures on the validation frames, if there are any: for `new`, and for `bundled` if training began with it.
    """
    if out.suffix.lower() != ".safetensors" or out.is_dir():
        raise UsageError(f"{out}: expected a file ending in .safetensors")
    check_writable(out)
    dataset = load_dataset(data)
    for frame in dataset.valid:  # a broken image should fail now, not after the training
        frame.read()
    models = {} if from_scratch else {"bundled": HeatMapModel.load(DETECTOR)}
    start = None if from_scratch else models["bundled"].weights
    labels = [(frame.image.absolute(), frame.balls.tolist(), frame.players.tolist()) for frame in dataset.train]
    checkpoints = out.with_name(f".{out.stem}-{fingerprint(labels, steps, seed, from_scratch, ARCHITECTURE)[:8]}")
    weights = train_networks(dataset.train, start, steps, seed, checkpoints, progress)
    model = with_ranges(HeatMapModel(ARCHITECTURE, UNCALIBRATED, weights), dataset.train)
    # Scores are too sure on frames that the networks have seen, so those serve only if no others show a ball.
    has_unseen_balls = any(len(frame.balls) for frame in dataset.valid)
    models["new"] = with_calibration(model, dataset.valid if has_unseen_balls else dataset.train)
    models["new"].save(out, steps=steps, seed=seed, frames=len(dataset.train))
    shutil.rmtree(checkpoints)
    if not dataset.valid:
        return {}
    return {name: evaluate(HeatMapDetector(own, Inference()), dataset.valid) for name, own in models.items()}
