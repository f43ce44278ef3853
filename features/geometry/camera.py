"""Camera motion within a camera shot. A place in the picture is the complex number x + iy, in pixels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.complex128]


class Motion(NamedTuple):
    """A still thing at `p` in one frame is at `scale * p + shift` in the next; `scale` holds zoom and roll."""

    scale: complex
    shift: complex


STILL = Motion(1 + 0j, 0j)


@dataclass(frozen=True)
class CameraPath:
    """A still thing at `p` in the camera shot's first frame is at `scale[t] * p + shift[t]` in frame `t`."""

    scale: Places
    shift: Places

    @classmethod
    def from_steps(cls, scale: Places, shift: Places) -> "CameraPath":
        """Join each frame's `Motion` since the frame before; the first is `STILL`."""
        total = np.asarray(np.cumprod(scale), complex)
        return cls(total, total * np.cumsum(shift / total))

    def steady(self, places: Places) -> Places:
        """Return places, (frames, ...), as the camera shot's first frame would show them."""
        return np.asarray(((places.T - self.shift) / self.scale).T)

    def in_picture(self, steady: Places) -> Places:
        """Return steady places, (frames, ...), as each one's own frame shows them."""
        return np.asarray((steady.T * self.scale + self.shift).T)
