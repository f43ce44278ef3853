"""What a season's embeddings and detections are made with, for their fingerprints.

The device is no part of it. A GPU computes at the precision that the settings name, as the CPU does, so planning never
asks for one, and machines with and without one can share a season.
"""

from throughball.models.weights_file import RESNET18_RANGES, RESNET18_SHA256, detector_file
from throughball.season_folder import SeasonFolder


def embedding_source(season: SeasonFolder) -> str:
    """Return a name for ResNet18's weights. They decide what an embedding means, so trained models record it."""
    own = season.settings.embeddings.weights
    return "ImageNet" if own is None or season.hash_of(own) == RESNET18_SHA256 else season.hash_of(own)[:12]


def embedding_settings(season: SeasonFolder) -> dict[str, str]:
    precision = season.settings.inference.precision
    ranges = f", ranges {season.hash_of(RESNET18_RANGES)[:12]}" if precision == "int8" else ""
    return {"embeddings": f"{embedding_source(season)} at {precision}{ranges}"}


def detector_settings(season: SeasonFolder) -> dict[str, str]:
    settings, file = season.settings, detector_file(season.settings)
    # An Ultralytics checkpoint always runs in fp32, and ours always at the working size.
    option = f"{settings.detector.image_size} px" if file.suffix.lower() == ".pt" else settings.inference.precision
    return {"detector": f"{season.hash_of(file)[:12]} at {option}"}
