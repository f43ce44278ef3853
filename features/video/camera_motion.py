"""How the camera moved between two pictures, and whether there was a cut."""

import cv2
import numpy as np
from numpy.typing import NDArray

from features.geometry.camera import STILL, Motion

_SHRINK = 4
_MIN_POINTS = 8
_SURE_AGREEMENT = 0.3
_CUT_LIKENESS = 0.2


def thumbnail(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    for _ in range(2):
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(grey, np.uint8)


def estimate_motion(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> Motion | None:
    """Between two thumbnails, in the full pictures' pixels. None is a cut."""
    matrix, agreement = _fit_similarity(before, after)
    if agreement < _SURE_AGREEMENT and _likeness(before, after, matrix) < _CUT_LIKENESS:
        return STILL if _likeness(before, after, np.eye(2, 3)) > 2 * _CUT_LIKENESS else None
    return Motion(complex(*matrix[:, 0]), complex(*matrix[:, 2]) * _SHRINK)


def _fit_similarity(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> tuple[NDArray[np.float64], float]:
    """The 2×3 matrix, and the share of tracked points that agree with it."""
    # A low quality bar and a wide spacing make the pitch outvote the score bug and the advertising boards.
    points = cv2.goodFeaturesToTrack(before, 110, 0.001, 16, blockSize=5)
    if points is not None:
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03)
        moved, status, _ = cv2.calcOpticalFlowPyrLK(
            before, after, points, points.copy(), winSize=(17, 17), criteria=stop, minEigThreshold=1e-5
        )
        found = status.ravel() == 1
        if found.sum() >= _MIN_POINTS:
            matrix, inliers = cv2.estimateAffinePartial2D(points[found], moved[found], ransacReprojThreshold=1.2)
            if matrix is not None and 0.7 < np.hypot(*matrix[:, 0]) < 1.4:
                return np.asarray(matrix, np.float64), float(inliers.sum() / len(points))
    return np.eye(2, 3), 0.0


def _likeness(before: NDArray[np.uint8], after: NDArray[np.uint8], matrix: NDArray[np.float64]) -> float:
    """The correlation of the pictures' detail once they are lined up; the median over a grid of tiles."""
    lined_up = cv2.warpAffine(before, matrix, before.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    a, b = (
        cv2.blur(x.astype(np.float32), (3, 3)) - cv2.blur(x.astype(np.float32), (13, 13)) for x in (lined_up, after)
    )
    ab, aa, bb = (cv2.resize(x, (5, 4), interpolation=cv2.INTER_AREA) + 0.05 for x in (a * b, a * a, b * b))
    return float(np.median(ab / np.sqrt(aa * bb)))
