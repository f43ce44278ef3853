"""A season's stored models."""

from typing import TYPE_CHECKING, get_args

from throughball.models.classifiers.architectures import Input
from throughball.season_folder import SeasonFolder
from throughball.steps.feature_settings import feature_settings

if TYPE_CHECKING:
    from throughball.models.classifiers.classifier import Classifier


def load_model(season: SeasonFolder, version: str) -> "Classifier":
    from throughball.models.classifiers.classifier import Classifier

    return Classifier.load(season.models_folder, version, feature_settings(season, get_args(Input)))
