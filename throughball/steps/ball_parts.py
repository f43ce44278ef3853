"""The ball folder, as the steps see it: one data set, and each of its videos."""

from dataclasses import dataclass
from pathlib import Path

from throughball.errors import UnreadableError
from throughball.features.video.discover import only_file
from throughball.steps.part import Part


@dataclass(frozen=True)
class BallSet(Part):
    key: str = "all"


class BallVideo(Part):
    keeps_rows_on_failure = False

    def file(self) -> Path:
        if self.key not in self.season.ball_videos:
            raise UnreadableError(f"{self.season.ball_folder}: no video has the key {self.key!r}")
        return only_file(self.key, self.season.ball_videos[self.key])
