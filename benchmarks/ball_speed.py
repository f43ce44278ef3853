"""Candidates and recognition at the paper's 1280×1024, decoding apart: `python -m benchmarks.ball_speed DEMO_FOLDER`.

The pictures are rendered shots that the demo's recogniser has not seen.
"""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from throughball.demo.goal_mouth import FPS, GoalMouth
from throughball.features.ball.candidates import cut_patches
from throughball.features.ball.circles import Circle
from throughball.models.ball.positions import Sighting, follow_ball
from throughball.models.ball.recognisers import Recogniser
from throughball.plumbing.progress import silent
from throughball.season_folder import SeasonFolder
from throughball.steps.ball_parts import BallSet
from throughball.tables.ball_schemas import BALL_PATCHES


def plain_opencv(
    pictures: Iterable[tuple[float, np.ndarray]], recogniser: Recogniser, radii_px: tuple[int, int]
) -> Iterator[Sighting]:
    """Whole-frame calls: a background model, connected components, and the gradient Hough transform."""
    background = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    cv2.setNumThreads(cv2.getNumberOfCPUs())
    for time_s, picture in pictures:
        grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(background.apply(grey))
        moving = grey * (boxes[:, cv2.CC_STAT_AREA] > 200)[labels] * (labels > 0)
        found = cv2.HoughCircles(moving, cv2.HOUGH_GRADIENT, 1, radii_px[0], None, 100, 10, *radii_px)
        circles = [Circle(*map(float, row), 0) for row in ([] if found is None else found[0][:3])]
        chosen = recogniser.choose(cut_patches(picture, circles), np.zeros(len(circles), bool))
        yield Sighting(time_s, "found", *circles[chosen[0]][:3]) if chosen else Sighting(time_s)


def main(demo: Path) -> None:
    season, frames = SeasonFolder(demo), list(GoalMouth(7, 10, 0.9, (1280, 1024)))
    patches = BallSet(season).read(BALL_PATCHES)
    for name in ("network", "two_step"):
        recogniser = Recogniser.fit(name, patches, 0, season.settings, season.models_folder, silent)
        for way, follow in (("Throughball", follow_ball), ("Plain OpenCV", plain_opencv)):
            start, pictures = time.perf_counter(), ((number / FPS, frame[0]) for number, frame in enumerate(frames))
            found = list(follow(pictures, recogniser, season.settings.ball.radii_px))
            rate = len(frames) / (time.perf_counter() - start)
            right = [abs(complex(c.x_px, c.y_px) - p) < 8 for c, (_, p, _) in zip(found, frames, strict=True) if p]
            print(
                f"{way} with {name}: {rate:.0f} fps; on the ball in {np.mean(right):.0%} of the pictures that have it"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
