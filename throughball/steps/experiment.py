"""One model in one scenario, as the steps see it."""

from collections.abc import Iterable
from typing import Literal, Self, cast

from throughball.errors import OutOfDateError
from throughball.models.classifiers.architectures import ARCHITECTURES, Architecture
from throughball.season_folder import SeasonFolder
from throughball.settings import ModelName
from throughball.steps.part import Part
from throughball.steps.scenarios import scenarios, usable_scenario
from throughball.steps.video import Video
from throughball.tables.table import Table

_SEPARATOR = "--"


class Experiment(Part):
    """Its key is `<scenario>--<model>`."""

    keeps_rows_on_failure = False

    @classmethod
    def of(cls, season: SeasonFolder, scenario: str, model: str) -> Self:
        return cls(season, experiment_key(scenario, model))

    @property
    def scenario(self) -> str:
        return scenario_and_model(self.key)[0]

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[cast(ModelName, scenario_and_model(self.key)[1])].tuned(self.season.settings.training)

    @property
    def columns(self) -> dict[str, str]:
        return {"preset": self.season.preset, "scenario": self.scenario, "model": self.architecture.name}

    def videos(self, side: Literal["train", "test"]) -> list[Video]:
        keys = dict.fromkeys(getattr(usable_scenario(self.season, self.scenario), side))
        return [Video(self.season, key) for key in keys]

    def video_fingerprints(self, side: Literal["train", "test"], tables: Iterable[Table]) -> list[object]:
        videos = self.videos(side)
        stamps = [(table.name, video.key, video.stored_fingerprint(table)) for table in tables for video in videos]
        for name, key, stamp in stamps:
            if stamp is None:
                raise OutOfDateError(f"scenario {self.scenario}: materialise {name} of video {key!r} first")
        return list(stamps)


def experiment_key(scenario: str, model: str) -> str:
    return f"{scenario}{_SEPARATOR}{model}"


def scenario_and_model(key: str) -> tuple[str, str]:
    scenario, _, model = key.rpartition(_SEPARATOR)
    return scenario, model


def experiments(season: SeasonFolder, scenario: str | None = None) -> list[Experiment]:
    """Each of the settings' models in every scenario, or in one."""
    models = dict.fromkeys(season.settings.training.models)
    return [Experiment.of(season, name, m) for name in scenarios(season) if scenario in (None, name) for m in models]
