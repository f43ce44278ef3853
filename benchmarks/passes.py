"""Passes, shots, replays, kits and quality on both sets of clips: `python -m benchmarks.passes [--exact]`.

`--exact` takes fp32.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.footage import clips
from benchmarks.scoring import SETS, event_counts, frame_counts, judged, labels, replay_counts
from throughball.api.detection import detect_each, video_files
from throughball.features.passes import counted
from throughball.features.quality import Quality
from throughball.features.video.picture import working_size
from throughball.models.metrics.frames import f1
from throughball.plumbing.progress import silent
from throughball.settings import Inference, Settings
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.track_schemas import BALL_TRACK

LABELS = Path(__file__).with_name("labels")
BALL_TOLERANCE_PX = 8


def report(clip_set: str, results: dict[str, dict]) -> None:
    """Print a set's figures, from each of its clips' tables."""
    passes, shots = (
        pd.concat(counted(own[table]).to_pandas() for own in results.values()) for table in (PASSES, SHOTS)
    )
    frames = pd.concat(own[FRAMES].to_pandas() for own in results.values())
    for name, counts in {
        "Passes": event_counts(passes, "pass", clip_set),
        "Pass frames": frame_counts(passes, frames.groupby("video").until_s.max().to_dict()),
        "Shots": event_counts(shots, "shot", clip_set),
    }.items():
        print(f"{name}: F1 {f1(*counts):.3f}; {counts[0]} right, {counts[1]} false, {counts[2]} missed")
    print("Marked as replays: {} of {} wide replay frames, and {} of {} live ones".format(*replay_counts(frames)))

    claims = judged(passes, "pass").query("not forgiven")
    for _, own in claims.groupby(np.digitize(claims.confidence, [0.7, 0.9])):
        print(f"Confidence {own.confidence.mean():.2f}: {(own.label >= 0).sum()} of {len(own)} right")
    report_kits_and_outcomes(claims[claims.label >= 0].sort_values("start_s"))
    report_quality(claims, {key: Quality.of(own[FRAMES], own[BALL_TRACK]).name for key, own in results.items()})
    report_ball(frames, pd.concat(own[BALL_TRACK].to_pandas() for own in results.values()))


def report_kits_and_outcomes(found: pd.DataFrame) -> None:
    """`found` has the right passes, in time order. A label with no kit of its own takes that of `labels/kits.csv`."""
    kits = pd.read_csv(LABELS / "kits.csv", dtype={"from_s": float}).sort_values("from_s")
    spans = pd.merge_asof(found[["video", "start_s"]], kits, left_on="start_s", right_on="from_s", by="video")
    true = labels().kit[found.label].reset_index(drop=True).fillna(spans.kit)
    # `blue` names a light blue kit rightly when the other team isn't blue, and `dark blue` a blue one when it is.
    right = [
        isinstance(said, str) and said in (was, was.split()[-1], f"dark {was}")
        for said, was in zip(found.kit, true.astype(str), strict=True)
    ]
    print(f"Kit: {sum(right)} of {len(found)} right")
    outcomes = labels().completed[found.label].to_numpy()
    for word, value in (("yes", True), ("no", False)):
        said = found.completed[outcomes == word]
        print(f"Completed is {value}: {said.eq(value).sum()} of {len(said)} right")


def report_quality(claims: pd.DataFrame, qualities: dict[str, str]) -> None:
    """Print how good the passes are in the clips whose quality is `ok`, and in the others."""
    for name, is_ok in (("ok", True), ("flagged", False)):
        videos = [video for video, quality in qualities.items() if (quality == "ok") == is_ok]
        own, labelled = claims[claims.video.isin(videos)], labels().video.isin(videos) & (labels().kind == "pass")
        right = int((own.label >= 0).sum())
        false, missed = len(own) - right, int(labelled.sum()) - right
        print(f"Quality {name}, {len(videos)} clips: {right} passes right, {false} false, {missed} missed")


def report_ball(frames: pd.DataFrame, track: pd.DataFrame) -> None:
    """Print how often the track is on the ball, if the set has labelled balls."""
    sizes = frames[["video", "time_s", "width_px", "height_px"]]
    ball = pd.read_csv(LABELS / "ball.csv").merge(track, on=["video", "time_s"], suffixes=("_true", "")).merge(sizes)
    if len(ball):
        zoom = [working_size(row.width_px, row.height_px)[0] / row.width_px for row in ball.itertuples()]
        on_ball = np.hypot(ball.x_px * zoom - ball.x_px_true, ball.y_px * zoom - ball.y_px_true) <= BALL_TOLERANCE_PX
        labelled = ball.x_px_true.notna().sum()
        print(f"Track on the ball: {on_ball.sum()} of {labelled} labelled, of {len(ball)} sampled frames")


def main(*, exact: bool) -> None:
    settings = Settings(inference=Inference(precision="fp32" if exact else "int8"))
    for clip_set in SETS:
        files, _ = video_files(list(clips(clip_set)))
        print(f"{clip_set}/")
        report(clip_set, {video.key: video.made for video, _ in detect_each(files, settings, silent)})


if __name__ == "__main__":
    main(exact="--exact" in sys.argv)
