"""Feature extraction (sections 2.3 and 2.5): what is computed from one patch, before anything is fitted."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

import cv2
import numpy as np
import pywt
from numpy.typing import NDArray

from throughball.features.ball.candidates import PATCH_PX, Patches

Local = Literal["sift", "brisk"]
Vectors = NDArray[np.float32 | np.uint8]
ENLARGED = 2
"""BRISK finds no keypoint in most 42×42 patches: its pattern doesn't fit. Enlarged and padded, they have dozens."""
PADDING_PX = 24
_WAVELET_PX = 32  # only at this size do the paper's 8×8 and 11×11 coefficients come out


def grey_values(patches: Patches) -> Vectors:
    return np.array([_grey(patch).ravel() for patch in patches], np.float32)


def wavelet_coefficients(patches: Patches, wavelet: Literal["haar", "db3"]) -> Vectors:
    """The approximation at the second level: 64 values for Haar and 121 for Daubechies 3."""
    small = [cv2.resize(_grey(patch), (_WAVELET_PX, _WAVELET_PX), interpolation=cv2.INTER_AREA) for patch in patches]
    return np.asarray(pywt.wavedec2(np.array(small, np.float32), wavelet, level=2)[0].reshape(len(patches), -1))


def local_descriptors(patches: Patches, kind: Local) -> list[Vectors]:
    """For each patch, a row for each keypoint; there may be none. BRISK's 512 bits are 512 values."""
    return [keypoints(patch, kind)[1] for patch in patches]


def keypoints(patch: NDArray[np.uint8], kind: Local) -> tuple[Sequence[cv2.KeyPoint], Vectors]:
    """Places are in the enlarged, padded patch."""
    large = cv2.resize(_grey(patch), None, fx=ENLARGED, fy=ENLARGED, interpolation=cv2.INTER_CUBIC)
    mask = np.pad(np.ones((ENLARGED * PATCH_PX,) * 2, np.uint8), PADDING_PX)
    points, values = _extractor(kind).detectAndCompute(np.pad(large, PADDING_PX, "edge"), mask)
    if values is None:
        return [], np.empty((0, 512 if kind == "brisk" else 128), np.float32)
    return points, np.unpackbits(values, axis=1) if kind == "brisk" else values


@cache
def _extractor(kind: Local) -> Any:
    return cv2.BRISK.create(thresh=30, octaves=2) if kind == "brisk" else cv2.SIFT.create()


def _grey(patch: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.asarray(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY), np.uint8)
