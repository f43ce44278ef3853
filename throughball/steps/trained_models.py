"""A season's stored models."""

from typing import TYPE_CHECKING

from throughball.season_folder import SeasonFolder
from throughball.steps.feature_settings import embedding_source

if TYPE_CHECKING:
    from throughball.models.classifiers.classifier import Classifier


def load_model(season: SeasonFolder, version: str) -> "Classifier":
    """Return one of the season's models, unless its file is damaged or its inputs would now mean something else."""
    from throughball.models.classifiers.classifier import Classifier

    return Classifier.load(season.models_folder, version, embedding_source(season), season.settings.inference.cores)
