"""The size at which a player shows a video's pictures, and how it turns or mirrors them."""

from dataclasses import dataclass

import av
import numpy as np
from av.video.stream import VideoStream
from numpy.typing import NDArray


@dataclass(frozen=True)
class Display:
    """Transposing and then flipping gives all eight ways to turn and mirror a picture."""

    size: tuple[int, int]
    """The width and height as shown, in square pixels."""
    transposes: bool
    flips_x: bool
    flips_y: bool

    @classmethod
    def of(cls, picture: av.VideoFrame, stream: VideoStream) -> "Display":
        """Read a picture's display matrix, to the nearest quarter turn, and its stream's pixel shape."""
        stored = picture.side_data.get("DISPLAYMATRIX")
        matrix = np.identity(3) if stored is None else np.frombuffer(bytes(stored), np.int32).reshape(3, 3)
        # The stored point (x, y) is shown at (a x + c y, b x + d y).
        (a, b), (c, d) = matrix[:2, :2].tolist()
        width, height = round(picture.width * (stream.sample_aspect_ratio or 1)), picture.height
        if abs(b) + abs(c) > abs(a) + abs(d):
            return cls((height, width), transposes=True, flips_x=c < 0, flips_y=b < 0)
        return cls((width, height), transposes=False, flips_x=a < 0, flips_y=d < 0)

    def stored_size(self, width: int, height: int) -> tuple[int, int]:
        """Return the size that a picture must have before `upright`, to have this one after it."""
        return (height, width) if self.transposes else (width, height)

    def upright(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Turn and mirror stored pixels, of shape (height, width, 3), as a player does."""
        if self.transposes:
            pixels = pixels.swapaxes(0, 1)
        if self.flips_x:
            pixels = pixels[:, ::-1]
        if self.flips_y:
            pixels = pixels[::-1]
        return np.ascontiguousarray(pixels)
