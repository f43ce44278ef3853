"""Tiny videos whose pictures say when they are shown."""

from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np

TICK = Fraction(1, 60000)
SPEED_PX_PER_S = 60
SOUND_RATE = 48_000


def clock_picture(time_s, width=320, height=180):
    """A white bar that moves right with time, in the top half only."""
    picture = np.full((height, width, 3), 60, np.uint8)
    left = round((20 + time_s * SPEED_PX_PER_S) * width / 320)
    picture[: height // 2, left : left + width // 32] = 235
    return picture


def shown_time(pixels):
    row = pixels[pixels.shape[0] // 4, :, 1]
    return (np.flatnonzero(row > 150).mean() * 320 / len(row) - 25) / SPEED_PX_PER_S


def noisy_picture(time_s):
    """A picture that doesn't compress, so that a file's bytes are spread evenly over its time."""
    return np.random.default_rng(round(time_s * 25)).integers(0, 255, (48, 64, 3), np.uint8)


def write_clip(
    path,
    times_s=None,
    *,
    rate=25,
    codec="libx264",
    start_s=0,
    draw=clock_picture,
    prepare=None,
    mux=None,
    sound=None,
    sound_start_s=0,
    live=False,
    **stream_settings,
):
    """`draw` gives RGB pixels or a frame. `sound` is a codec's name. A `live` muxer can't go back to its header."""
    times_s = np.arange(round(3 * rate)) / float(rate) if times_s is None else times_s
    tick = 1 / Fraction(rate) if path.suffix == ".avi" or codec in ("mpeg1video", "mpeg2video") else TICK
    first = _frame(draw(0))
    with (
        path.open("wb") as file,
        av.open(_unseekable(file) if live else str(path), "w", options=mux or {}) as container,
    ):
        stream = container.add_stream(
            codec, rate, width=first.width, height=first.height, time_base=tick, **stream_settings
        )
        stream.codec_context.time_base = tick
        if prepare:
            prepare(stream)
        packets = _silence(container, sound, sound_start_s, start_s + times_s[-1] + 1 / rate) if sound else []
        for time_s in times_s:
            picture = _frame(draw(time_s))
            picture.pts, picture.time_base = round((time_s + start_s) / tick), tick
            packets += stream.encode(picture)
        packets += stream.encode()
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _frame(drawn):
    return drawn if isinstance(drawn, av.VideoFrame) else av.VideoFrame.from_ndarray(np.array(drawn), "rgb24")


def _unseekable(file):
    return SimpleNamespace(write=file.write, name=file.name)


def _silence(container, codec, start_s, end_s):
    stream, packets = container.add_stream(codec, SOUND_RATE, layout="mono"), []
    for first in range(round(start_s * SOUND_RATE), round(end_s * SOUND_RATE), SOUND_RATE // 25):
        frame = av.AudioFrame.from_ndarray(np.zeros((1, SOUND_RATE // 25), np.int16), "s16", "mono")
        frame.sample_rate, frame.pts, frame.time_base = SOUND_RATE, first, Fraction(1, SOUND_RATE)
        packets += stream.encode(frame)
    return packets + stream.encode()
