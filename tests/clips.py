"""Tiny videos whose pictures say when they are shown."""

from fractions import Fraction

import av
import numpy as np

TICK = Fraction(1, 60000)
SPEED_PX_PER_S = 60


def clock_picture(time_s, width=320, height=180):
    """A white bar that moves right with time, in the top half only."""
    picture = np.full((height, width, 3), 60, np.uint8)
    left = round((20 + time_s * SPEED_PX_PER_S) * width / 320)
    picture[: height // 2, left : left + width // 32] = 235
    return picture


def shown_time(pixels):
    row = pixels[pixels.shape[0] // 4, :, 1]
    return (np.flatnonzero(row > 150).mean() * 320 / len(row) - 25) / SPEED_PX_PER_S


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
    **stream_settings,
):
    times_s = np.arange(round(3 * rate)) / float(rate) if times_s is None else times_s
    tick = 1 / Fraction(rate) if path.suffix == ".avi" or codec == "mpeg2video" else TICK
    height, width, _ = draw(0).shape
    with av.open(str(path), "w", options=mux or {}) as container:
        stream = container.add_stream(codec, rate, width=width, height=height, time_base=tick, **stream_settings)
        stream.codec_context.time_base = tick
        if prepare:
            prepare(stream)
        for time_s in times_s:
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(draw(time_s)), "rgb24")
            picture.pts, picture.time_base = round((time_s + start_s) / tick), tick
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return path
