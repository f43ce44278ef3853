"""Our names in Dagster. They carry a prefix, as they may share a deployment with other people's."""

from typing import get_args

import dagster as dg

from throughball.settings import ModelName
from throughball.steps.catalogue import MADE_BY, TABLES
from throughball.steps.experiment import Experiment, experiment_key, scenario_and_model
from throughball.steps.plan import Work
from throughball.steps.video import Video

PREFIX = "throughball"
SEASON = f"{PREFIX}_season"
"""The key of the one resource."""
VIDEO_PARTITIONS = dg.DynamicPartitionsDefinition(name=f"{PREFIX}_videos")
SCENARIO_PARTITIONS = dg.DynamicPartitionsDefinition(name=f"{PREFIX}_scenarios")
EXPERIMENT_PARTITIONS = dg.MultiPartitionsDefinition(
    {"scenario": SCENARIO_PARTITIONS, "model": dg.StaticPartitionsDefinition(get_args(ModelName))}
)


def asset_key(name: str) -> dg.AssetKey:
    return dg.AssetKey([PREFIX, name])


def partitions_of(name: str) -> dg.PartitionsDefinition | None:
    """An asset's partitions. The ball videos have none: Dagster can't backfill a graph with two kinds of root."""
    step = MADE_BY.get(TABLES[name]) if name in TABLES else None
    return {Video: VIDEO_PARTITIONS, Experiment: EXPERIMENT_PARTITIONS}.get(step.kind) if step else None


def partition_key(work: Work) -> str | None:
    if partitions_of(work.outputs[0]) is EXPERIMENT_PARTITIONS:
        scenario, model = scenario_and_model(work.key)
        return dg.MultiPartitionKey({"scenario": scenario, "model": model})
    return work.key or None


def work_key(name: str, partition: str) -> str:
    """The inverse of `partition_key`, for the asset `name`."""
    if partitions_of(name) is EXPERIMENT_PARTITIONS:
        model, _, scenario = partition.partition("|")  # Dagster orders the dimensions by name
        return experiment_key(scenario, model)
    return partition
