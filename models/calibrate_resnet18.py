"""The int8 ranges of the embedder: `python -m throughball.models.calibrate_resnet18 DATA.yaml OUT.safetensors`."""

import argparse
from pathlib import Path

from throughball.features.video.picture import Pyramid
from throughball.features.yolo_layout import load_dataset
from throughball.models.detector.evaluate import working_picture
from throughball.models.networks.calibration import measure_ranges
from throughball.models.resnet18 import imagenet_file, imagenet_weights, resnet18, shrink
from throughball.models.weights_file import save_weights

_EVERY = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    pictures = (shrink(Pyramid.of(working_picture(frame)))[None] for frame in load_dataset(args.data).train[::_EVERY])
    save_weights(args.out, "ranges", measure_ranges(resnet18(), imagenet_weights(imagenet_file()), pictures))


if __name__ == "__main__":
    main()
