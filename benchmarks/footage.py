"""Footage made from the real clips: joined for speed, and altered for robustness."""

import itertools
import os
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pandas as pd

from throughball.plumbing.files import replacing


def data_folder() -> Path:
    if "THROUGHBALL_DATA" not in os.environ:
        raise SystemExit("Set THROUGHBALL_DATA to the folder that holds clips/")
    return Path(os.environ["THROUGHBALL_DATA"])


def clips(clip_set: str = "clips") -> list[Path]:
    return sorted((data_folder() / clip_set).glob("*.mp4"))


def pictures(clip: Path, rows: int = 720, fps: int = 25) -> Iterator[av.VideoFrame]:
    with av.open(str(clip)) as container:
        written, first = 0, None
        for picture in container.decode(video=0):
            first = picture.time if first is None else first
            due = (picture.time - first) * fps + 0.5  # taken once, as the caller restamps the picture
            while written <= due:
                yield picture.reformat(rows * 16 // 9, rows, "yuv420p")
                written += 1


def clip_lengths_s() -> pd.Series:
    """As they are in the joined video."""
    return pd.Series({clip.stem: sum(1 for _ in pictures(clip, 18)) / 25 for clip in clips()})


def altered(picture: av.VideoFrame, change: str) -> av.VideoFrame:
    pixels = picture.to_ndarray(format="rgb24")
    pixels = pixels[:, ::-1] if change == "mirrored" else pixels // 2
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")


def encode(
    path: Path,
    frames: Iterable[av.VideoFrame],
    rows: int = 720,
    fps: int = 25,
    megabits: float = 3,
    preset: str = "fast",
) -> Path:
    """An existing file is kept."""
    if not path.exists():
        with replacing(path) as draft, av.open(str(draft), "w", format="mp4") as container:
            size = {"width": rows * 16 // 9, "height": rows}
            stream = container.add_stream("libx264", fps, {"preset": preset}, **size, bit_rate=round(megabits * 1e6))
            for number, picture in enumerate(frames):
                picture.pts, picture.time_base, picture.pict_type = number, Fraction(1, fps), 0
                container.mux(stream.encode(picture))
            container.mux(stream.encode())
    return path


def joined(folder: Path, rows: int = 720, fps: int = 25, megabits: float = 3, seconds: int | None = None) -> Path:
    """The clips end to end, with hard cuts: four minutes, or the first `seconds`."""
    frames = itertools.chain.from_iterable(pictures(clip, rows, fps) for clip in clips())
    path = folder / f"joined_{rows}p{fps}_{seconds or 'all'}.mp4"
    return encode(path, itertools.islice(frames, seconds and seconds * fps), rows, fps, megabits)


def looped(source: Path, seconds: float) -> Path:
    """Its packets over and over, which cost as much to decode as new ones."""
    path = source.with_stem(f"{source.stem}_for_{seconds:g}s")
    if not path.exists():
        with av.open(str(source)) as container, replacing(path) as draft, av.open(str(draft), "w", format="mp4") as out:
            stream = container.streams.video[0]
            copy = out.add_stream_from_template(stream)
            for shift in range(0, round(seconds / stream.time_base), stream.duration):
                container.seek(0)
                for packet in container.demux(stream):
                    if packet.size and (packet.dts + shift) * stream.time_base < seconds:
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                        out.mux(packet)
    return path
