"""The benchmark footage: the real clips joined, looped and re-encoded at 720p, 25 fps and 3 Mbit/s."""

import itertools
import os
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av

from features.files import replacing

FPS = 25


def data_folder() -> Path:
    if "THROUGHBALL_DATA" not in os.environ:
        raise SystemExit("Set THROUGHBALL_DATA to the folder that holds clips/")
    return Path(os.environ["THROUGHBALL_DATA"])


def clips() -> list[Path]:
    return sorted((data_folder() / "clips").glob("*.mp4"))


def pictures(clip: Path) -> Iterator[av.VideoFrame]:
    """The clip at 25 fps and 720p."""
    with av.open(str(clip)) as container:
        written, first = 0, None
        for picture in container.decode(video=0):
            first = picture.time if first is None else first
            due = (picture.time - first) * FPS + 0.5  # taken once, as the caller restamps the picture
            while written <= due:
                yield picture.reformat(1280, 720, "yuv420p")
                written += 1


def make_footage(path: Path, seconds: float) -> Path:
    if not path.exists():
        looped = itertools.chain.from_iterable(map(pictures, itertools.cycle(clips())))
        with replacing(path) as draft, av.open(str(draft), "w", format="mp4") as container:
            stream = container.add_stream(
                "libx264", FPS, {"preset": "fast"}, width=1280, height=720, bit_rate=3_000_000
            )
            for number, picture in enumerate(itertools.islice(looped, round(seconds * FPS))):
                picture.pts, picture.time_base, picture.pict_type = number, Fraction(1, FPS), 0
                container.mux(stream.encode(picture))
            container.mux(stream.encode())
    return path
