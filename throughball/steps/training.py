"""`training` and `search`: fitting models to a scenario's training videos."""

import itertools
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from throughball.errors import InputError
from throughball.models.classifiers.architectures import NEEDS, SEARCH_GRID, Architecture
from throughball.models.classifiers.differences import differences
from throughball.models.weights_file import TRAJECTORY, model_file
from throughball.steps.experiment import Experiment
from throughball.steps.feature_settings import embedding_source
from throughball.steps.scenarios import scenarios
from throughball.steps.step import step
from throughball.tables.frame_schemas import DETECTIONS, EMBEDDINGS, FRAMES
from throughball.tables.label_schemas import ALIGNMENT, LABELS
from throughball.tables.model_schemas import SEARCH, TRAINING
from throughball.tables.table import Table
from throughball.tables.track_schemas import BALL_TRACK, KITS, OBJECT_POSITIONS

if TYPE_CHECKING:
    from throughball.models.classifiers.corpus import Corpus
    from throughball.models.classifiers.training import Outcome

VIDEO_INPUTS = (FRAMES, EMBEDDINGS, OBJECT_POSITIONS, DETECTIONS, KITS, BALL_TRACK, ALIGNMENT, LABELS)


def tables_read_by(architecture: Architecture) -> list[Table]:
    return [FRAMES, ALIGNMENT, LABELS, *(table for name in architecture.inputs for table in NEEDS[name])]


def _sources(experiment: Experiment) -> object:
    season, architecture = experiment.season, experiment.architecture
    return (
        experiment.video_fingerprints("train", tables_read_by(architecture)),
        asdict(architecture),
        season.settings.training.model_dump(exclude={"models", "passnet", "resbi"}),
        season.hash_of(TRAJECTORY) if architecture.family == "trajectory" else None,
    )


def _has_its_models(experiment: Experiment) -> bool:
    versions = set(experiment.read(TRAINING, ["version"])["version"].to_pylist())
    return all(model_file(experiment.season.models_folder, version).exists() for version in versions)


@contextmanager
def _corpus(experiment: Experiment) -> Iterator["Corpus"]:
    from throughball.models.classifiers.corpus import Corpus
    from throughball.models.classifiers.examples import example
    from throughball.models.classifiers.targets import targets

    videos, restarts = experiment.videos("train"), experiment.season.settings.passes.restarts
    labelled = (
        (example(experiment.architecture, video.read), targets(video.read, restarts=restarts)) for video in videos
    )
    with tempfile.TemporaryFile(dir=experiment.season.state) as scratch:
        corpus = Corpus(labelled, len(videos), scratch)
        if not corpus.training:
            title = experiment.architecture.title
            raise InputError(f"scenario {experiment.scenario}: {title} finds no labelled frame that it can use")
        yield corpus


def _fit(experiment: Experiment, architecture: Architecture, corpus: "Corpus", seed: int) -> "Outcome":
    from throughball.models.classifiers.training import train

    settings = experiment.season.settings
    return train(architecture, corpus, settings.training, seed, experiment.progress, settings.inference)


@step(Experiment, TRAINING, version=1, other_inputs=VIDEO_INPUTS, sources=_sources, is_whole=_has_its_models)
def training(experiment: Experiment) -> pa.Table:
    season, architecture, parts = experiment.season, experiment.architecture, []
    # Scenarios often differ only in their test videos, and then share one model.
    stamp = training.fingerprints(experiment)[TRAINING]
    for twin in (Experiment.of(season, name, architecture.name) for name in scenarios(season)):
        if twin.stored_fingerprint(TRAINING) == stamp and _has_its_models(twin):
            return TRAINING.from_frame(twin.read_frame(TRAINING).assign(**experiment.columns))
    settings, trains = season.settings.training, architecture.rate is not None
    sources = {
        name for video in experiment.videos("train") for name in video.read(LABELS)["source"].unique().to_pylist()
    }
    with _corpus(experiment) as corpus:
        for seed in dict.fromkeys(settings.seeds):
            outcome = _fit(experiment, architecture, corpus, seed)
            rows = TRAINING.build(
                **experiment.columns,
                seed=seed,
                epoch=[epoch.number for epoch in outcome.epochs],
                training_loss=[epoch.training_loss for epoch in outcome.epochs],
                validation_ap=[epoch.validation_ap for epoch in outcome.epochs],
                chosen=[epoch is outcome.chosen for epoch in outcome.epochs],
                version=outcome.classifier.save(season.models_folder, embedding_source(season)),
                threshold=outcome.classifier.threshold,
                inputs=corpus.inputs,
                hidden=architecture.hidden,
                window=architecture.window or None,
                rate=architecture.rate,
                batch_size=settings.batch_size if trains else None,
                stride=settings.stride if trains else None,
                differences="\n".join(
                    differences(season.settings, architecture, synced_labels=bool(sources & {"synced", "accepted"}))
                ),
            )
            parts.append(rows)
    return pa.concat_tables(parts)


@step(Experiment, SEARCH, version=1, other_inputs=VIDEO_INPUTS, sources=_sources)
def search(experiment: Experiment) -> pa.Table:
    if experiment.architecture.family != "sequence":  # the paper tunes only PassNet and ResBi
        return SEARCH.empty()
    seed, grid, rows = experiment.season.settings.training.seeds[0], list(itertools.product(*SEARCH_GRID.values())), []
    with _corpus(experiment) as corpus:
        for number, values in enumerate(grid, 1):
            point: dict[str, Any] = dict(zip(SEARCH_GRID, values, strict=True))
            best = _fit(experiment, replace(experiment.architecture, **point), corpus, seed).chosen
            rows.append(
                SEARCH.build(
                    **experiment.columns, **point, seed=seed, best_epoch=best.number, validation_ap=best.validation_ap
                )
            )
            experiment.progress("Search", number, len(grid))
    ranked = pa.concat_tables(rows).sort_by([("validation_ap", "descending")]).to_pandas()
    return SEARCH.from_frame(ranked.assign(rank=range(1, len(grid) + 1)))


STEPS = (training, search)
