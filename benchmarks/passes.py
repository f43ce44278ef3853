"""Passes, shots, ball track, kit and outcome on the clips: `python -m benchmarks.passes [--exact]`.

`--exact` takes fp32.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.footage import clips
from benchmarks.scoring import event_counts, f1, frame_counts, judged, labels
from throughball.api.detection import detect_each, video_files
from throughball.features.passes import counted
from throughball.features.video.picture import working_size
from throughball.plumbing.progress import silent
from throughball.settings import Inference, Settings
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.track_schemas import BALL_TRACK

LABELS = Path(__file__).with_name("labels")
BALL_TOLERANCE_PX = 8


def report(results: dict[str, dict]) -> None:
    passes, shots = (
        pd.concat(counted(own[table]).to_pandas() for own in results.values()) for table in (PASSES, SHOTS)
    )
    last = {key: own[FRAMES][-1:].to_pylist()[0] for key, own in results.items()}
    for name, counts in {
        "Passes": event_counts(passes, "pass"),
        "Pass frames": frame_counts(passes, {key: row["until_s"] for key, row in last.items()}),
        "Shots": event_counts(shots, "shot"),
    }.items():
        print(f"{name}: F1 {f1(*counts):.3f}; {counts[0]} right, {counts[1]} false, {counts[2]} missed")

    claims = judged(passes, "pass").query("not forgiven")
    for _, own in claims.groupby(np.digitize(claims.confidence, [0.7, 0.9])):
        print(f"Confidence {own.confidence.mean():.2f}: {(own.label >= 0).sum()} of {len(own)} right")
    found, kits = (
        claims[claims.label >= 0].sort_values("start_s"),
        pd.read_csv(LABELS / "kits.csv", dtype={"from_s": float}),
    )
    true = pd.merge_asof(
        found, kits.sort_values("from_s"), left_on="start_s", right_on="from_s", by="video", suffixes=("", "_true")
    )
    # `blue` names a light blue kit rightly when the other team isn't blue.
    right = [
        isinstance(said, str) and said in (was, str(was).split()[-1])
        for said, was in zip(true.kit, true.kit_true, strict=True)
    ]
    print(f"Kit: {sum(right)} of {len(found)} right")
    outcomes = labels().completed[found.label].to_numpy()
    for word, value in (("yes", True), ("no", False)):
        said = found.completed[outcomes == word]
        print(f"Completed is {value}: {said.eq(value).sum()} of {len(said)} right")

    track = pd.concat(own[BALL_TRACK].to_pandas() for own in results.values())
    ball = pd.read_csv(LABELS / "ball.csv").merge(track, on=["video", "time_s"], suffixes=("_true", ""))
    zoom = ball.video.map(
        {key: working_size(row["width_px"], row["height_px"])[0] / row["width_px"] for key, row in last.items()}
    )
    on_ball = np.hypot(ball.x_px * zoom - ball.x_px_true, ball.y_px * zoom - ball.y_px_true) <= BALL_TOLERANCE_PX
    print(
        f"Track on the ball: {on_ball.sum()} of {ball.x_px_true.notna().sum()} labelled, of {len(ball)} sampled frames"
    )


def main(*, exact: bool) -> None:
    settings = Settings(inference=Inference(precision="fp32" if exact else "int8"))
    files, _ = video_files(list(clips()))
    report({video.key: video.made for video, _ in detect_each(files, settings, silent)})


if __name__ == "__main__":
    main(exact="--exact" in sys.argv)
