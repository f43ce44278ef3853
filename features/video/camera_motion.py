"""How the camera moved between two pictures, and whether there was a cut or a dissolve."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.camera import STILL, CameraPath, Motion

_SHRINK = 4
_MIN_POINTS = 8
_SURE_AGREEMENT = 0.3
_CUT_LIKENESS = 0.2
_DISSOLVE_LIKENESS = 0.12


def estimate_motion(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> Motion | None:
    """Between two grey thumbnails of a quarter of the size, in the full pictures' pixels. None is a cut."""
    matrix, agreement = _fit_similarity(before, after)
    if agreement < _SURE_AGREEMENT and _likeness(before, after, matrix) < _CUT_LIKENESS:
        return STILL if _likeness(before, after, np.eye(2, 3)) > 2 * _CUT_LIKENESS else None
    return Motion(complex(*matrix[:, 0]), complex(*matrix[:, 2]) * _SHRINK)


def dissolves(thumbnails: Sequence[NDArray[np.uint8]], motions: Sequence[Motion | None]) -> NDArray[np.bool_]:
    """The frames in which two scenes are mixed: each has less detail than its neighbours, and those are unlike."""
    detail = np.array([cv2.norm(cv2.Laplacian(picture, cv2.CV_16S), cv2.NORM_L2SQR) for picture in thumbnails])
    mixed = np.zeros(len(detail), bool)
    for reach in (2, 3, 5):
        for middle in (
            np.flatnonzero(detail[reach:-reach] < 0.35 * (detail[: -2 * reach] + detail[2 * reach :])) + reach
        ):
            first, last = int(middle) - reach, int(middle) + reach
            steps = [motion for motion in motions[first + 1 : last + 1] if motion]
            if mixed[first:last].any() or len(steps) < 2 * reach or detail[first : last + 1].argmin() != reach:
                continue
            path = CameraPath.from_steps(*np.array(steps).T)
            scale, shift = path.scale[-1], path.shift[-1] / _SHRINK
            matrix = np.array([[scale.real, -scale.imag, shift.real], [scale.imag, scale.real, shift.imag]])
            # A fast pan blurs too, and leaves little of the picture to compare.
            if (
                abs(shift) < len(thumbnails[0]) / 2
                and _likeness(thumbnails[first], thumbnails[last], matrix) < _DISSOLVE_LIKENESS
            ):
                mixed[first + 1 : last] = True
    return mixed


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
