"""What a season's features are made with. Fingerprints and trained models both record it."""

from collections.abc import Iterable

from throughball.models.classifiers.architectures import Input
from throughball.models.weights_file import RESNET18_RANGES, detector_file
from throughball.season_folder import SeasonFolder

TRACKER_VERSION = 1
"""Of the ball track and the trajectory features. Raising it also retires every trained trajectory model."""


def embedding_settings(season: SeasonFolder) -> dict[str, str]:
    own, precision = season.settings.embeddings.weights, season.settings.inference.precision
    source = season.hash_of(own)[:12] if own else "ImageNet"
    ranges = f", ranges {season.hash_of(RESNET18_RANGES)[:12]}" if precision == "int8" else ""
    return {"embeddings": f"{source} at {precision}{ranges}"}


def detector_settings(season: SeasonFolder) -> dict[str, str]:
    settings, file = season.settings, detector_file(season.settings)
    option = f"{settings.detector.image_size} px" if file.suffix.lower() == ".pt" else settings.inference.precision
    return {"detector": f"{season.hash_of(file)[:12]} at {option}"}


def feature_settings(season: SeasonFolder, inputs: Iterable[Input]) -> dict[str, str]:
    by_input = {
        "embeddings": embedding_settings(season),
        "object_positions": detector_settings(season),
        "trajectory": detector_settings(season) | {"tracker": f"version {TRACKER_VERSION}"},
    }
    return {setting: value for name in inputs for setting, value in by_input[name].items()}
