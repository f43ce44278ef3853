"""Where on the pitch a kicked ball ends up, when no player's feet mark the spot.

A homography puts a ball in the air too far from the camera: by 5 m for each metre of height, from a usual gantry.
So its sightings are fitted both with a roll along the ground and with a flight under gravity.
"""

import numpy as np

from throughball.features.pitch.markings import Floats

GRAVITY_M_S2 = 9.81
_LEAST_SIGHTINGS = 3  # with fewer, a rising ball looks just like a rolling one
_START_WEIGHT = 0.15  # the kick's time is known only to a tenth of a second, in which the ball goes far
_SLOWING = (0.0, 0.15, 0.3, 0.45)  # how much of its distance a rolling ball loses to friction
_GOOD_FIT_M = 0.35
_ROLL_PREFERENCE_M = 0.06
_LOWEST_M = -0.7


def end_of_kick(start: Floats, times_s: Floats, shadows: Floats, lenses: Floats, end_s: float) -> Floats:
    """The place, (x, y), under the ball `end_s` after a kick from `start`. NaN if neither kind of path fits.

    At `times_s` after the kick, a camera at `lenses`, (n, 3), saw the ball in front of the places `shadows`, (n, 2).
    """
    if len(times_s) < _LEAST_SIGHTINGS or not np.isfinite(start).all():
        return np.full(2, np.nan)
    rays = np.column_stack([shadows, np.zeros(len(shadows))]) - lenses
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    across_ray = np.eye(3) - rays[:, :, None] * rays[:, None]

    def fit(progress: Floats, gravity: float) -> tuple[float, Floats]:
        """The misfit and the end of the best path from near `start`. `progress` has one more item, for the end."""
        moves = np.zeros((len(progress), 3, 5))  # by the start's x and y, and the velocity's x, y and z
        moves[:, :2, :2], moves[:, :, 2:] = np.eye(2), progress[:, None, None] * np.diag([1, 1, gravity > 0])
        falls = np.outer(progress**2 / 2, [0, 0, -gravity])
        matrix = np.vstack([(across_ray @ moves[:-1]).reshape(-1, 5), _START_WEIGHT * np.eye(2, 5)])
        target = np.r_[(across_ray @ (lenses - falls[:-1])[..., None]).ravel(), _START_WEIGHT * start]
        solution = np.linalg.lstsq(matrix, target)[0]
        return float(np.linalg.norm(matrix @ solution - target) / np.sqrt(len(rays))), moves[-1] @ solution + falls[-1]

    times_s = np.r_[times_s, end_s]
    rolls = (fit(times_s * (1 - slowing * times_s / end_s), 0) for slowing in _SLOWING)
    misfit_m, end = min(rolls, key=lambda roll: roll[0])
    flight_misfit_m, landing = fit(times_s, GRAVITY_M_S2)
    if flight_misfit_m + _ROLL_PREFERENCE_M < misfit_m and landing[2] > _LOWEST_M:
        misfit_m, end = flight_misfit_m, landing
    return end[:2] if misfit_m < _GOOD_FIT_M else np.full(2, np.nan)
