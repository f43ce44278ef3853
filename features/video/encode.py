"""Writing H.264 in MP4, which every browser plays."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.video.colour import Matrix
from throughball.plumbing.files import replacing

_TICK = Fraction(1, 90_000)


def write_video(
    path: Path, pictures: Iterable[tuple[float, NDArray[np.uint8]]], fps: float = 25, crf: int = 21
) -> None:
    """Write RGB pictures, each shown at its own time in seconds.

    `fps` sets the last picture's length, and a key picture every second. A lower `crf` gives a better picture.
    """
    options = {"preset": "ultrafast", "crf": str(crf), "g": str(max(round(fps), 1))}
    with (
        replacing(path) as draft,
        av.open(str(draft), "w", format="mp4", options={"movflags": "+faststart"}) as container,
    ):
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        assert isinstance(stream, av.VideoStream)
        stream.time_base = stream.cctx.time_base = _TICK
        stream.cctx.colorspace = Matrix.BT601  # OpenCV's; without the tag, players take HD for BT.709
        last_tick = -1
        for time_s, picture in pictures:
            height, width = (side // 2 * 2 for side in picture.shape[:2])
            if last_tick < 0:
                stream.cctx.width, stream.cctx.height = width, height
            planes = np.asarray(cv2.cvtColor(picture[:height, :width], cv2.COLOR_RGB2YUV_I420), np.uint8)
            frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
            last_tick = max(round(time_s / _TICK), last_tick + 1)
            frame.pts, frame.time_base = last_tick, _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
