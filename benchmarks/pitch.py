"""Pitch calibration: its error on real clips and on single frames, its steadiness, and whether `error_m` holds.

python -m benchmarks.pitch    # with THROUGHBALL_DATA set
"""

import os
import tempfile
import time
from itertools import pairwise, product
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

import throughball
from throughball.features.pitch import pinhole
from throughball.features.pitch.frame_fit import ANY_CAMERA, fit_alone
from throughball.features.pitch.markings import Floats, Pitch
from throughball.features.pitch.shot_fit import MOST_ERROR_M, stated_error_m
from throughball.features.pitch.sightings import Sightings
from throughball.features.video.decode import Decoder
from throughball.features.video.picture import FPS
from throughball.models.pitch.labelled_frames import HELD_OUT_CLIPS, TRAINING_SETS, PitchFrame, read_frames
from throughball.models.pitch.model import PitchModel
from throughball.models.weights_file import PITCH
from throughball.season_folder import SeasonFolder
from throughball.settings import Inference, Settings
from throughball.steps.catalogue import steps_of
from throughball.steps.video import Video
from throughball.tables.pitch_schemas import ATTACK_DIRECTIONS, CAMERAS, PITCH_MARKINGS

ASPECT = 9 / 16
GRID = np.stack(np.meshgrid(np.linspace(-0.43, 0.43, 7), np.linspace(-0.24, 0.24, 7)), axis=-1).reshape(-1, 2)
TIMED_CLIPS = ("athletic_barcelona", "build_up", "city_united")  # 720p at 25 fps
PAN_PX = 6.0
"""A step counts as part of a pan if the ground moves this far at 720p."""


def summary(name: str, errors_m: Floats, stated_m: Floats) -> str:
    """A line of figures. An unanswered frame is NaN, and counts as infinitely far off."""
    answered, median_m = np.isfinite(errors_m), np.median(np.nan_to_num(errors_m, nan=np.inf))
    holds = np.mean((errors_m <= stated_m)[answered])
    return (
        f"{name}: {answered.sum()} of {len(errors_m)} answered; median {median_m:.2f} m; "
        f"{np.mean(errors_m <= 2):.0%} within 2 m; {np.sum(errors_m > 5)} over 5 m; "
        f"error_m, median {np.median(stated_m[answered]):.2f}, holds for {holds:.0%}"
    )


def single_frames(frames: list[PitchFrame]) -> tuple[Floats, Floats]:
    """The true and the stated error of each frame, fitted with no help from any other."""
    read = PitchModel.load(PITCH).reader(Inference())
    seen = Sightings.join([read(frame.picture) for frame in frames])
    rows = np.flatnonzero(np.isfinite(seen.guess_errors_m).all(axis=1))
    fits = fit_alone(seen.take(rows), Pitch(), ASPECT)
    stated_m = stated_error_m(
        fits.cameras, np.linalg.inv(fits.information + np.diag(ANY_CAMERA**-2.0)), ASPECT, Pitch()
    )
    truth = pinhole.transform(np.linalg.inv([frames[row].to_picture for row in rows]), GRID)
    gaps = np.linalg.norm(pinhole.transform(pinhole.to_ground(fits.cameras), GRID) - truth, axis=-1)
    errors_m = np.nan_to_num(gaps, nan=100).mean(axis=1, where=Pitch().contains(truth))
    results = np.full((2, len(frames)), np.nan)
    results[:, rows] = np.where(fits.is_sound & (stated_m <= MOST_ERROR_M), errors_m, np.nan), stated_m
    return results[0], results[1]


def check_point_errors(cameras: pd.DataFrame, points: pd.DataFrame) -> tuple[Floats, Floats]:
    """The true and the stated error of each frame that has check points. A half-turned pitch is the same pitch."""
    by_frame, results = cameras.set_index(["video", "frame"]), []
    for (video, time_s), own in points.groupby(["video", "time_s"]):
        row, error_m = by_frame.loc[video, round(time_s * FPS)], np.nan
        if row.homography is not None:
            places = pinhole.transform(row.homography.reshape(3, 3), own[["x_px", "y_px"]].to_numpy(float))
            error_m = min(np.linalg.norm(turn * places - own[["x_m", "y_m"]], axis=1).mean() for turn in (1, -1))
        results.append((error_m, row.error_m))
    return tuple(np.array(results).T)


def slips_m(video: Path, cameras: pd.DataFrame) -> list[float]:
    """For each step of a pan, how far still points of the pitch seem to move in metres: the median over the points.

    They are tracked at the working size, there and back, which shares nothing with the calibration's own motion.
    """
    decoder, slips = Decoder(video, 1), []
    greys = (cv2.cvtColor(sample.pixels, cv2.COLOR_RGB2GRAY) for sample in decoder.samples(0))
    for (before, after), matrices in zip(pairwise(greys), pairwise(cameras.homography), strict=False):
        if matrices[0] is None or matrices[1] is None:
            continue
        to_display = np.diag([*np.divide(decoder.size, before.shape[::-1]), 1])
        first, second = (matrix.reshape(3, 3) @ to_display for matrix in matrices)
        points = cv2.goodFeaturesToTrack(before, 400, 0.001, 30, blockSize=7)[:, 0]
        points = points[Pitch().contains(pinhole.transform(first, points))]
        if len(points) < 20:
            continue
        moved = cv2.calcOpticalFlowPyrLK(before, after, points, None, maxLevel=4)[0]
        back = cv2.calcOpticalFlowPyrLK(after, before, moved, None, maxLevel=4)[0]
        is_tracked = np.linalg.norm(back - points, axis=1) < 0.5
        points, moved = points[is_tracked], moved[is_tracked]
        if len(points) >= 20 and np.median(np.linalg.norm(moved - points, axis=1)) > PAN_PX:
            gaps = pinhole.transform(second, moved) - pinhole.transform(first, points)
            slips.append(float(np.nanmedian(np.linalg.norm(gaps, axis=1))))
    return slips


def cost(videos: list[Path]) -> str:
    """The processor time of all a video's steps, with and without calibration. Each is the better of two tries."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "videos").mkdir()
        for path in videos:
            (Path(folder) / "videos" / path.name).symlink_to(path)
        season, seconds = (
            SeasonFolder(Path(folder), settings=Settings(inference=Inference(threads=1))),
            np.zeros((2, 2)),
        )
        for attempt, key in product(range(2), season.videos):
            video = Video(season, key)
            for column, left_out in enumerate([(), (PITCH_MARKINGS, CAMERAS, ATTACK_DIRECTIONS)]):
                started = time.process_time()
                for step in steps_of(Video):
                    if wanted := [table for table in step.outputs if table not in left_out]:
                        video.made.update(step.function(video, wanted))
                seconds[attempt, column] += time.process_time() - started
    with_it, without = seconds.min(axis=0)
    return f"The steps take {with_it:.1f} s with calibration and {without:.1f} s without: {with_it / without - 1:+.0%}"


def main() -> None:
    data = Path(os.environ["THROUGHBALL_DATA"])
    held_out = [
        own for name in TRAINING_SETS for own in read_frames(data / "pitch" / name) if own.clip in HELD_OUT_CLIPS
    ]
    print(summary("Held-out matches, single frames", *single_frames(held_out)))
    print(summary("WorldCup 2014, single frames", *single_frames(read_frames(data / "pitch" / "wc14"))))
    print(cost([data / "clips" / f"{name}.mp4" for name in TIMED_CLIPS]))
    for name in ("clips", "hard_clips"):
        videos = sorted((data / name).glob("*.mp4"))
        found = throughball.detect(videos, progress=False)
        cameras, passes = found.cameras, found.passes
        print(summary(name, *check_point_errors(cameras, pd.read_csv(data / name / "pitch_points.csv"))))
        print(found.videos.set_index("video").placed_share.astype(float).round(2).to_dict())
        print(f"Of {len(passes)} passes:", passes[["start_x_m", "end_x_m", "attacks_right"]].count().to_dict())
        slips = [slip for video in videos for slip in slips_m(video, cameras[cameras.video == video.stem])]
        median, ninetieth = np.percentile(slips, [50, 90])
        print(f"In {len(slips)} steps of pans, a still point moves {median:.3f} m; one in ten over {ninetieth:.3f} m")


if __name__ == "__main__":
    main()
