"""Every model on the real clips, cross-validated by match: `python -m benchmarks.models_on_clips SCRATCH_FOLDER`."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from benchmarks.footage import clips, data_folder
from throughball import Season
from throughball.features.spans import runs_of, within
from throughball.models.classifiers.architectures import ARCHITECTURES
from throughball.models.classifiers.testing import tested
from throughball.models.metrics.evaluation import Tested, figures
from throughball.season_folder import SeasonFolder
from throughball.steps.experiment import Experiment
from throughball.steps.trained_models import load_model
from throughball.tables.model_schemas import PREDICTIONS, TRAINING

FOLDS = 4
COLUMNS = {
    "Frame F1": "metric == 'F1' and threshold_name == 'youden'",
    "AP": "metric == 'AP'",
    "AUC": "metric == 'AUC'",
    "Event F1 ±0.5 s": "metric == 'event_f1' and tolerance_s == 0.5",
    "Event F1 ±1.5 s": "metric == 'event_f1' and tolerance_s == 1.5",
}


def match_of(clip: str) -> str:
    return "chelsea_city" if clip == "build_up" else clip.removesuffix("_a").removesuffix("_b")


def write_season(root: Path) -> None:
    """Each clip is reviewed, but for its `ignore` spans."""
    labels, facts = (pd.read_csv(data_folder() / "clips" / name) for name in ("passes.csv", "clips.csv"))
    for folder in ("videos", "annotations"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    for clip, duration_s in zip(clips(), facts.sort_values("video").duration_s, strict=True):
        if not (root / "videos" / clip.name).exists():
            (root / "videos" / clip.name).symlink_to(clip.absolute())
        own = labels.loc[labels.video == clip.stem, ["start_s", "end_s", "kind"]]
        doubtful = within(np.arange(0, duration_s, 0.05), own[own.kind == "ignore"].to_numpy()[:, :2].tolist())
        reviewed = pd.DataFrame(runs_of(~doubtful) / 20, columns=["start_s", "end_s"]).assign(kind="reviewed")
        pd.concat([reviewed, own[own.kind != "ignore"]]).to_csv(root / "annotations" / f"{clip.stem}.csv", index=False)
    keys = [clip.stem for clip in clips()]
    matches, text = sorted(set(map(match_of, keys))), ""
    for fold in range(FOLDS):
        test = [key for key in keys if match_of(key) in matches[fold::FOLDS]]
        train = [key for key in keys if key not in test]
        text += f"[scenarios.fold{fold}]\ntest = {json.dumps(test)}\ntrain = {json.dumps(train)}\n"
    (root / "throughball.toml").write_text(text)


def out_of_fold(season: SeasonFolder, model: str) -> list[Tested]:
    """Each fold's scores are rescaled so that its own threshold lies at 0.5, and then they can be pooled."""
    videos = []
    for fold in range(FOLDS):
        experiment = Experiment.of(season, f"fold{fold}", model)
        classifier, predicted = (
            load_model(season, experiment.read(TRAINING)["version"][0].as_py()),
            experiment.read(PREDICTIONS),
        )
        for video in experiment.videos("test"):
            own = tested(classifier, predicted.filter(pc.field("video") == video.key), video.read, restarts=True)
            videos.append(replace(own, scores=np.interp(own.scores, [0, classifier.threshold, 1], [0, 0.5, 1])))
    return videos


def main(scratch: Path) -> None:
    write_season(scratch / "clips")
    Season(scratch / "clips").run()
    season = SeasonFolder(scratch / "clips")
    print("| Model |", " | ".join(COLUMNS), "|\n" + "|---" * (1 + len(COLUMNS)) + "|")

    def cell(rows: pd.DataFrame, query: str) -> str:
        return "{value:.2f} ({low:.2f}–{high:.2f})".format(**rows.query(query).iloc[0])

    for model in ARCHITECTURES:
        rows = pd.DataFrame(figures(out_of_fold(season, model), 0.5))
        print(f"| `{model}` |", " | ".join(cell(rows, query) for query in COLUMNS.values()), "|")
    blind = [
        cell(rows, query.replace("event_f1", "blind_event_f1")) if "event" in query else ""
        for query in COLUMNS.values()
    ]
    print("| blind guess every 3 s |", " | ".join(blind), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
