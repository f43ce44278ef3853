"""A camera for every frame of a camera shot, from the frames that were fitted and the picture's motion between them."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solveh_banded

from throughball.features.pitch import pinhole
from throughball.features.pitch.least_squares import Belief, Linearised, crosshairs, times
from throughball.features.pitch.markings import Floats
from throughball.features.pitch.sightings import PIXEL

_N = pinhole.PARAMETERS
TRIPOD_DRIFT = np.array([0.03, 0.03, 0.02, 1e-4, 1e-4, 2e-4, 1, 1, 0.002, 1])
FLYING_DRIFT = np.array([0.6, 0.6, 0.3, 1e-3, 1e-3, 2e-4, 1, 1, 0.004, 1])
"""How much each parameter may change from frame to frame: on a tripod, and on a drone or a wire."""
_FLOW_POINTS = np.array([[-0.3, -0.1], [0.3, -0.1], [-0.3, 0.15], [0.3, 0.15]])
_FLOW_ERROR_PX = 0.35
_FLOW_ERROR_SHARE = 0.1  # of the motion; a turning camera's picture doesn't quite move as a similarity
_ROUNDS = 4
_OUTLIER_MISFIT = 12.0


def smooth(motions: Floats, fitted: NDArray[np.intp], fits: Belief, drift: Floats) -> tuple[Floats, Floats]:
    """Each frame's camera and its covariance, by least squares over the whole run of frames.

    `motions`, (frames, 3, 3), take still picture points from the frame before to each frame. `fits` are the beliefs
    about the frames numbered `fitted`, in order. A motion or a fit that disagrees with the rest is given less weight.
    """
    frames = np.arange(len(motions))
    cameras = np.column_stack([np.interp(frames, fitted, values) for values in fits.cameras.T])
    before = np.broadcast_to(_FLOW_POINTS, (len(frames) - 1, *_FLOW_POINTS.shape))
    after = pinhole.transform(motions[1:], before)
    moved = np.linalg.norm(after - before, axis=-1).mean(axis=1)
    flow_errors = np.hypot(_FLOW_ERROR_PX * PIXEL, _FLOW_ERROR_SHARE * moved)[:, None]
    (before, picture_lines), after = crosshairs(before, before), np.repeat(after, 2, axis=1)
    steadiness = np.diag(drift**-2.0)

    for round_number in range(_ROUNDS):
        is_settled = round_number >= _ROUNDS // 2  # before that, every misfit is large
        linear = Linearised.at(cameras)
        lines = picture_lines @ np.linalg.inv(linear.to_ground[:-1])
        gaps, later = linear.take(slice(1, None)).distances(after, lines)
        earlier = -linear.take(slice(-1)).distances(before, lines)[1]
        weights = flow_errors**-2.0 / (
            1 + is_settled * ((gaps / flow_errors) ** 2).sum(1, keepdims=True) / _OUTLIER_MISFIT
        )
        weighted_earlier, weighted_later = ((own * weights[..., None]).transpose(0, 2, 1) for own in (earlier, later))
        change = np.diff(cameras, axis=0) @ steadiness

        diagonal, pull = np.zeros((len(frames), _N, _N)), np.zeros((len(frames), _N))
        diagonal[:-1] += weighted_earlier @ earlier + steadiness
        diagonal[1:] += weighted_later @ later + steadiness
        below = weighted_later @ earlier - steadiness
        pull[:-1] += change - times(weighted_earlier, gaps)
        pull[1:] -= change + times(weighted_later, gaps)
        information = (
            fits.information / (1 + is_settled * fits.misfit(cameras[fitted]) / _OUTLIER_MISFIT)[:, None, None]
        )
        np.add.at(diagonal, fitted, information)
        np.add.at(pull, fitted, times(information, fits.cameras - cameras[fitted]))
        cameras = cameras + _solve(diagonal, below, pull)
    return cameras, _covariances(diagonal, below)


def _solve(diagonal: Floats, below: Floats, right_side: Floats) -> Floats:
    """Solve a symmetric system that has these blocks on and below its diagonal."""
    columns = np.zeros((len(diagonal), 3 * _N, _N))
    columns[:, :_N], columns[:-1, _N : 2 * _N] = diagonal, below
    band, column = np.mgrid[: 2 * _N, :_N]
    banded = columns[:, band + column, column].transpose(1, 0, 2).reshape(2 * _N, -1)
    return np.asarray(solveh_banded(banded[: banded.shape[1]], right_side.ravel(), lower=True).reshape(-1, _N))


def _covariances(diagonal: Floats, below: Floats) -> Floats:
    """The diagonal blocks of that system's inverse."""
    covariances, gains = np.empty_like(diagonal), np.empty_like(below)
    covariances[0] = np.linalg.inv(diagonal[0])
    for frame, link in enumerate(below):
        gains[frame] = link @ covariances[frame]
        covariances[frame + 1] = np.linalg.inv(diagonal[frame + 1] - gains[frame] @ link.T)
    for frame in reversed(range(len(below))):
        covariances[frame] += gains[frame].T @ covariances[frame + 1] @ gains[frame]
    return covariances
