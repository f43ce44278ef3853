"""The ball folder, as the steps see it: one data set, and each of its videos."""

from dataclasses import dataclass
from pathlib import Path

from throughball.features.video.discover import file_of
from throughball.steps.part import Part


@dataclass(frozen=True)
class BallSet(Part):
    key: str = "all"


class BallVideo(Part):
    keeps_rows_on_failure = False

    def file(self) -> Path:
        return file_of(self.key, self.season.ball_videos, self.season.ball_folder)
