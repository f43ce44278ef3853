"""PassNet's training speed and memory: `python -m benchmarks.training default|paper|memory`.

The features are a half of the Metrica game through a virtual camera and detector. It has no pixels, so a fixed
random layer over a coarse map of the players stands in for ResNet18.
"""

import argparse
import resource
import tempfile
import time

import numpy as np

from benchmarks.footage import data_folder
from throughball.features.geometry.object_positions import object_position_vectors
from throughball.models.classifiers.architectures import ARCHITECTURES
from throughball.models.classifiers.corpus import Corpus
from throughball.models.classifiers.examples import Example
from throughball.models.classifiers.training import train
from throughball.models.trajectory.episodes import targets
from throughball.plumbing.progress import silent
from throughball.settings import Inference, Training
from throughball.simulation.metrica import MetricaGame
from throughball.simulation.virtual_camera import PICTURE, VirtualCamera
from throughball.simulation.virtual_detector import observe

FRAMES, PIECE = 13_500, 250
PAPER = Training(batch_size=1, stride=1, windows_per_epoch=None)


def half() -> tuple[Example, np.ndarray]:
    rng, game = np.random.default_rng(0), MetricaGame(data_folder() / "tracking")
    layer, features, wanted = rng.normal(0, 0.25, (8 * 5, 512)), [], []
    for first in range(0, FRAMES, PIECE):  # in pieces, as substitutes come and go
        play = game.as_played(15 + np.arange(first, first + PIECE) / 5, rng)
        scene = observe(play, VirtualCamera.following(play, -66j, 22, 54, 1.0), rng)
        across, down = (
            np.exp(-((np.nan_to_num(values, nan=9)[..., None] * cells - np.arange(cells) - 0.5) ** 2))
            for values, cells in ((scene.feet.real / PICTURE.real, 8), (scene.feet.imag / PICTURE.imag, 5))
        )
        crowd = np.einsum("tpx,tpy->txy", across, down).reshape(PIECE, -1)
        features.append(np.hstack([np.maximum(crowd @ layer + 0.5, 0), object_position_vectors(scene)]))
        wanted.append(targets(play))
    return Example(np.vstack(features).astype(np.float32), [slice(0, FRAMES)]), np.vstack(wanted)


def fit(video: tuple[Example, np.ndarray], copies: int, settings: Training, seed: int, threads: int | None) -> str:
    start = time.perf_counter()
    with tempfile.TemporaryFile() as scratch:
        corpus = Corpus(((video[0], video[1].copy()) for _ in range(copies)), copies, scratch)
        best = train(ARCHITECTURES["passnet"], corpus, settings, seed, silent, Inference(threads=threads)).chosen
    return f"{time.perf_counter() - start:.0f} s, validation AP {best.validation_ap:.4f} at epoch {best.number}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["default", "paper", "memory"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    video = half()
    if args.what == "memory":
        print(f"100 halves, one epoch: {fit(video, 100, Training(epochs=1), 0, args.threads)}")
        print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")
        return
    for seed in args.seeds:
        print(
            f"Seed {seed}: {fit(video, 1, PAPER if args.what == 'paper' else Training(), seed, args.threads)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
