"""The detector on the validation frames, and int8 embeddings against torchvision: `python -m benchmarks.accuracy`."""

import numpy as np
import torch
import torchvision
from safetensors.torch import load_file

from benchmarks.footage import clips, data_folder
from throughball.features.video.decode import Decoder
from throughball.features.video.picture import Pyramid
from throughball.features.yolo_layout import load_dataset
from throughball.models.detector.evaluate import evaluate
from throughball.models.detector.interface import load_detector
from throughball.models.resnet18 import Embedder, imagenet_file, shrink
from throughball.settings import Settings


def torchvision_features(pictures: list[np.ndarray]) -> np.ndarray:
    network = torchvision.models.resnet18().eval()
    network.load_state_dict(load_file(imagenet_file()))
    network.fc = torch.nn.Identity()
    batch = torch.from_numpy(np.stack([shrink(Pyramid.of(picture)) for picture in pictures])).permute(0, 3, 1, 2) / 255
    with torch.inference_mode():
        return network(torchvision.transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])(batch)).numpy()


def cosines(pictures: list[np.ndarray], settings: Settings) -> np.ndarray:
    ours, reference = np.stack(list(map(Embedder(settings), map(Pyramid.of, pictures)))), torchvision_features(pictures)
    return (ours * reference).sum(axis=1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(reference, axis=1)


def main() -> None:
    print(evaluate(load_detector(Settings()), load_dataset(data_folder() / "boxes/data.yaml").valid))
    each_second = ([sample.pixels for sample in Decoder(clip) if sample.frame % 5 == 0] for clip in clips())
    values = np.concatenate([cosines(pictures, Settings()) for pictures in each_second])
    print(f"Embeddings' cosine to fp32 on {len(values)} frames: least {values.min():.4f}, mean {values.mean():.4f}")


if __name__ == "__main__":
    main()
