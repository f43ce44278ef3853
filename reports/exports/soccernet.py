"""SoccerNet's results_spotting.json: the start of each pass and shot, in one file for a game's two halves."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

import msgspec

from throughball.plumbing.files import bucket_of, write_atomically
from throughball.reports.exports.clips import in_order
from throughball.reports.exports.timeline import Row

FILE_NAME = "results_spotting.json"
# SoccerNet names the videos in a game's folder 1_720p.mkv, 2_224p.mkv or 1_HQ.mkv, and a whole game 720p.mp4.
_VIDEO_NAME = re.compile(r"(?:(?P<half>[12])_)?(?:(?P<rows>\d+)p|HQ)")
_HQ_ROWS = 1080


class Prediction(msgspec.Struct, rename="camel"):
    game_time: str
    label: str
    position: str
    """Milliseconds into the half's video."""
    half: str
    confidence: float


class Source(msgspec.Struct, order=True):
    """The video that a half's predictions come from. Of two, the greater is the larger picture."""

    rows: int
    """The picture's height by the video's name, or 0."""
    video: str


class Results(msgspec.Struct):
    game: str = msgspec.field(default="", name="UrlLocal")
    predictions: list[Prediction] = []
    sources: dict[str, Source] = {}
    """By half. This is our own entry, which the evaluator passes over."""


@dataclass(frozen=True)
class Half:
    """A video's place in SoccerNet's layout. A video with another kind of name is the first half of its own game."""

    game: str
    """The game's folder, such as `<league>/<season>/<game>`."""
    number: str
    source: Source

    @classmethod
    def of(cls, key: str, path: PurePath) -> "Half":
        """Place the video that has this key, and this path under the folder of videos."""
        if not (name := _VIDEO_NAME.fullmatch(path.stem)):
            return cls(key, "1", Source(0, key))
        folder = path.parent.as_posix().encode(errors="replace").decode() if path.parent.parts else key
        return cls(folder, name["half"] or "1", Source(int(name["rows"] or _HQ_ROWS), key))

    def is_in(self, results: Results) -> bool:
        """Say whether the results have this half, from this video or from a larger copy."""
        return self.number in results.sources and results.sources[self.number] >= self.source

    def added_to(self, results: Results, passes: list[Row], shots: list[Row]) -> Results:
        """Return the results with these passes and shots as this half, unless a larger copy has given it."""
        if self.is_in(results) and results.sources[self.number] != self.source:
            return results
        others = _without(results, {self.number})
        own = [self._prediction(kind.upper(), row) for kind, row in in_order(passes, shots)]
        return Results(
            self.game,
            sorted(others.predictions + own, key=lambda prediction: prediction.half),
            dict(sorted((others.sources | {self.number: self.source}).items())),
        )

    def _prediction(self, label: str, row: Row) -> Prediction:
        minutes, seconds = divmod(int(row["start_s"]), 60)
        return Prediction(
            game_time=f"{self.number} - {minutes:02}:{seconds:02}",
            label=label,
            position=str(round(row["start_s"] * 1000)),
            half=self.number,
            confidence=1.0 if row["source"] == "annotated" else round(row["confidence"], 4),
        )


def read_results(path: Path) -> Results:
    """Read a game's file. A missing or damaged one holds no half, so each half is exported again."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Results)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return Results()


def write_results(path: Path, results: Results) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(results), indent=1))


def remove_video(path: Path, key: str) -> None:
    """Take a video's half out of a game's file, and delete the file and its folder if no other half is left."""
    results = read_results(path)
    rest = _without(results, {half for half, source in results.sources.items() if source.video == key})
    if rest.sources:
        write_results(path, rest)
        return
    path.unlink(missing_ok=True)
    if not bucket_of(path):
        with suppress(OSError):  # the folder may hold other games, or be gone
            path.parent.rmdir()


def _without(results: Results, halves: set[str]) -> Results:
    sources = {half: source for half, source in results.sources.items() if half not in halves}
    return Results(results.game, [own for own in results.predictions if own.half in sources], sources)
