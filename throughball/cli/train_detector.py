"""`throughball train-detector`: fit, calibrate for int8, save and measure."""

import shutil
from pathlib import Path

from throughball.errors import UsageError
from throughball.features.yolo_layout import load_dataset
from throughball.models.detector.evaluate import evaluate, working_picture
from throughball.models.detector.heat_map import HeatMapDetector, with_ranges
from throughball.models.detector.train import train_detector
from throughball.models.weights_file import DETECTOR, load_weights, save_weights
from throughball.plumbing.files import check_writable
from throughball.plumbing.progress import progress_display
from throughball.settings import Inference
from throughball.tables.store import fingerprint

_CALIBRATION_FRAMES = 24


def train(data: Path, out: Path, steps: int, seed: int, *, from_scratch: bool) -> int:
    if out.suffix.lower() != ".safetensors" or out.is_dir():
        raise UsageError(f"{out}: expected a file ending in .safetensors")
    check_writable(out)
    dataset = load_dataset(data)
    for frame in dataset.valid:  # a broken image should fail now, not after the training
        frame.read()
    start = None if from_scratch else load_weights(DETECTOR, "detector")[0]
    labels = [(frame.image.absolute(), frame.balls.tolist(), frame.players.tolist()) for frame in dataset.train]
    checkpoints = out.with_name(f".{out.stem}-{fingerprint(labels, steps, seed, from_scratch)[:8]}")
    with progress_display() as progress:
        weights = train_detector(dataset.train, start, steps, seed, checkpoints, progress)
    sample = dataset.train[:: max(len(dataset.train) // _CALIBRATION_FRAMES, 1)]
    weights = with_ranges(weights, [working_picture(frame) for frame in sample])
    save_weights(out, "detector", weights, steps=steps, seed=seed, frames=len(dataset.train))
    shutil.rmtree(checkpoints)
    print(f"Wrote {out}. Name it in the setting detector.weights, or with `detect --detector`.")
    if dataset.valid:
        for name, candidate in (("The bundled detector", start), ("The new detector", weights)):
            if candidate:
                figures = evaluate(HeatMapDetector(candidate, Inference()), dataset.valid)
                print(f"{name}, on the validation frames:\n{figures}")
    return 0
