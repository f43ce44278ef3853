"""A season's stored models."""

from typing import TYPE_CHECKING, get_args

from assets.feature_settings import feature_settings
from features.season import Season
from models.classifiers.designs import Input

if TYPE_CHECKING:
    from models.classifiers.classifier import Classifier


def load_model(season: Season, version: str) -> "Classifier":
    from models.classifiers.classifier import Classifier

    return Classifier.load(season.models_folder, version, feature_settings(season, get_args(Input)))
