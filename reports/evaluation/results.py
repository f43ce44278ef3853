"""A season's stored results, as the report reads them."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import pyarrow as pa

from throughball.models.classifiers.architectures import ARCHITECTURES
from throughball.models.metrics.evaluation import BASES
from throughball.settings import Preset, Scenario
from throughball.tables.model_schemas import METRICS, PREDICTIONS, TRAINING
from throughball.tables.store import Store
from throughball.tables.table import Table

TITLES: dict[str, str] = {name: architecture.title for name, architecture in ARCHITECTURES.items()}
LEARNERS: list[str] = [name for name, architecture in ARCHITECTURES.items() if architecture.family != "baseline"]


@dataclass(frozen=True)
class Results:
    stores: dict[Preset, Store]
    preset: Preset
    scenarios: dict[str, Scenario]
    keys: dict[tuple[str, str], str]
    """The part for each scenario and model."""

    def rows(self, table: Table, preset: Preset | None = None) -> pd.DataFrame:
        store = self.stores[preset or self.preset]
        parts = [store.read(table, key) for key in self.keys.values() if store.fingerprint(table, key)]
        return pa.concat_tables([table.empty(), *parts]).to_pandas()

    @cached_property
    def training(self) -> pd.DataFrame:
        return self.rows(TRAINING)

    @cached_property
    def metrics(self) -> pd.DataFrame:
        return self.mean_metrics(self.preset)

    def mean_metrics(self, preset: Preset) -> pd.DataFrame:
        """A preset's `metrics`, averaged over seeds. `video` is empty for all test videos together."""
        keys = ["scenario", "model", "video", "basis", "metric", "threshold_name", "tolerance_s"]
        rows = self.rows(METRICS, preset).fillna({"video": "", "threshold_name": "", "tolerance_s": 0})
        return rows.groupby(keys, sort=False)[["value", "low", "high", "threshold", "support"]].mean().reset_index()

    def bases(self, scenario: str) -> list[str]:
        """What the scenario's test videos can be scored on; accuracy first."""
        present = set(self.metrics.basis[self.metrics.scenario == scenario])
        return [basis for basis in BASES if basis in present]

    def tested_scenarios(self) -> list[str]:
        return [name for name in self.scenarios if self.bases(name)]

    def models(self, scenario: str) -> list[str]:
        present = set(self.metrics.model[self.metrics.scenario == scenario])
        return [name for name in ARCHITECTURES if name in present]

    def predictions(self, scenario: str, model: str) -> pd.DataFrame:
        """A model's `predictions` in a scenario, for its first seed alone."""
        rows = self.stores[self.preset].read(PREDICTIONS, self.keys[scenario, model]).to_pandas()
        return rows[rows.seed == rows.seed.iloc[0]]

    def differences(self, scenario: str | None = None) -> list[str]:
        rows = self.training if scenario is None else self.training[self.training.scenario == scenario]
        return list(dict.fromkeys(line for text in rows.differences.unique() for line in text.splitlines()))
