"""`training` and `search`: fitting models to a scenario's training videos."""

import itertools
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from assets.feature_settings import feature_settings
from assets.recipe import Recipe
from assets.scenarios import scenarios
from assets.table_asset import table_assets
from assets.trial import Trial
from features.errors import InputError
from features.progress import Progress
from features.tables.label_schemas import ALIGNMENT, LABELS
from features.tables.model_schemas import SEARCH, TRAINING
from features.tables.schemas import BALL_TRACK, DETECTIONS, EMBEDDINGS, FRAMES, OBJECT_POSITIONS
from features.tables.table import Table
from models.classifiers.designs import NEEDS, SEARCH_GRID, Design
from models.classifiers.differences import differences
from models.weights_file import TRAJECTORY

if TYPE_CHECKING:
    from models.classifiers.corpus import Corpus
    from models.classifiers.training import Outcome

VIDEO_INPUTS = (FRAMES, EMBEDDINGS, OBJECT_POSITIONS, DETECTIONS, BALL_TRACK, ALIGNMENT, LABELS)


def tables_read_by(design: Design) -> list[Table]:
    return [FRAMES, ALIGNMENT, LABELS, *(table for name in design.inputs for table in NEEDS[name])]


def _inputs(trial: Trial) -> object:
    season, design = trial.season, trial.design
    return (
        trial.video_fingerprints("train", tables_read_by(design)),
        asdict(design),
        season.settings.training.model_dump(exclude={"models", "passnet", "resbi"}),
        design.family == "trajectory" and season.hash_of(TRAJECTORY),
    )


_TRAINING = Recipe(Trial, TRAINING, 1, VIDEO_INPUTS, _inputs)


@contextmanager
def _corpus(trial: Trial) -> Iterator["Corpus"]:
    from models.classifiers.corpus import Corpus
    from models.classifiers.examples import example, targets

    videos, restarts = trial.videos("train"), trial.season.settings.passes.restarts
    labelled = ((example(trial.design, video.read), targets(video.read, restarts=restarts)) for video in videos)
    with tempfile.TemporaryFile(dir=trial.season.state) as scratch:
        corpus = Corpus(labelled, len(videos), scratch)
        if not corpus.training:
            raise InputError(f"scenario {trial.scenario}: {trial.design.title} finds no labelled frame that it can use")
        yield corpus


def _fit(trial: Trial, design: Design, corpus: "Corpus", seed: int, progress: Progress) -> "Outcome":
    from models.classifiers.training import train

    settings = trial.season.settings
    return train(design, corpus, settings.training, seed, progress, settings.inference)


def _train(trial: Trial, _: list[Table], progress: Progress) -> dict[Table, pa.Table]:
    season, design, parts = trial.season, trial.design, []
    # Scenarios often differ only in their test videos, and then share one model.
    stamp = _TRAINING.fingerprint(trial)
    for twin in (Trial.of(season, name, design.name) for name in scenarios(season)):
        if twin.stored_fingerprint(TRAINING) == stamp:
            return {TRAINING: TRAINING.from_frame(twin.read_frame(TRAINING).assign(**trial.columns))}
    settings, trains = season.settings.training, design.rate is not None
    synced = any("synced" in video.read(LABELS)["source"].unique().to_pylist() for video in trial.videos("train"))
    with _corpus(trial) as corpus:
        for seed in dict.fromkeys(settings.seeds):
            outcome = _fit(trial, design, corpus, seed, progress)
            rows = TRAINING.build(
                **trial.columns,
                seed=seed,
                epoch=[epoch.number for epoch in outcome.epochs],
                training_loss=[epoch.training_loss for epoch in outcome.epochs],
                validation_ap=[epoch.validation_ap for epoch in outcome.epochs],
                chosen=[epoch is outcome.chosen for epoch in outcome.epochs],
                version=outcome.classifier.save(season.models_folder, feature_settings(season, design.inputs)),
                threshold=outcome.classifier.threshold,
                inputs=corpus.inputs,
                hidden=design.hidden,
                window=design.window or None,
                rate=design.rate,
                batch_size=settings.batch_size if trains else None,
                stride=settings.stride if trains else None,
                differences="\n".join(differences(season.settings, design, synced_labels=synced)),
            )
            parts.append(rows)
    return {TRAINING: pa.concat_tables(parts)}


def _search(trial: Trial, _: list[Table], progress: Progress) -> dict[Table, pa.Table]:
    if trial.design.family != "sequence":  # the paper tunes only PassNet and ResBi
        return {SEARCH: SEARCH.empty()}
    seed, grid, rows = trial.season.settings.training.seeds[0], list(itertools.product(*SEARCH_GRID.values())), []
    with _corpus(trial) as corpus:
        for number, values in enumerate(grid, 1):
            point: dict[str, Any] = dict(zip(SEARCH_GRID, values, strict=True))
            best = _fit(trial, replace(trial.design, **point), corpus, seed, progress).chosen
            rows.append(
                SEARCH.build(
                    **trial.columns, **point, seed=seed, best_epoch=best.number, validation_ap=best.validation_ap
                )
            )
            progress("Search", number, len(grid))
    ranked = pa.concat_tables(rows).sort_by([("validation_ap", "descending")]).to_pandas()
    return {SEARCH: SEARCH.from_frame(ranked.assign(rank=range(1, len(grid) + 1)))}


def _kept(rows: pa.Table) -> dict[str, Any]:
    return dict(
        rows.filter(pc.field("chosen")).select(["version", "epoch", "validation_ap", "threshold"]).to_pylist()[0]
    )


def _best(rows: pa.Table) -> dict[str, Any]:
    return next(iter(rows.select([*SEARCH_GRID, "best_epoch", "validation_ap"]).to_pylist()), {})


training = table_assets("training", "models", (_TRAINING,), _train, {TRAINING: _kept}, pool="train")
search = table_assets(
    "search", "models", (Recipe(Trial, SEARCH, 1, VIDEO_INPUTS, _inputs),), _search, {SEARCH: _best}, pool="train"
)
