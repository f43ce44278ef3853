"""A pinhole camera on a tripod, as ten numbers, and the homographies that it gives.

A picture point here is measured from the picture's centre, rightward and downward, in picture widths.
Every function takes any number of cameras: arrays of shape (..., 10).
"""

import numpy as np

from throughball.features.pitch.markings import Floats

X, Y, HEIGHT, LEAN_X, LEAN_Y, LOG_STRETCH, PAN, TILT, ROLL, LOG_FOCAL = range(10)
"""The lens's place in metres; how far the tripod leans about each axis of the pitch; how much the picture was
stretched downward; the turn from looking along y toward x; the angle below the horizon; the turn about the line of
sight; and the focal length in picture widths. Angles are in radians."""
PARAMETERS = 10
MOUNT = slice(0, PAN)
"""The parameters that stay the same while a camera pans, tilts and zooms."""
_LEVEL_VIEW = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # rows: the picture's right, its down, and ahead
_DISTANCES_M = (12.0, 180.0)


def projection(cameras: Floats) -> Floats:
    """Matrices, (..., 3, 4), from (x, y, height, 1) in metres to homogeneous picture points."""
    matrix = _rotation(cameras) * _lens(cameras)[..., None]
    return np.concatenate([matrix, -matrix @ cameras[..., :3, None]], axis=-1)


def to_picture(cameras: Floats) -> Floats:
    """Homographies from the ground to the picture. The third coordinate is positive in front of the camera."""
    return projection(cameras)[..., [0, 1, 3]]


def to_ground(cameras: Floats) -> Floats:
    """Homographies from the picture to the ground. The third coordinate is positive below the horizon."""
    rays = np.swapaxes(_rotation(cameras), -1, -2) / _lens(cameras)[..., None, :]
    down = -rays[..., 2:, :]
    return np.concatenate(
        [cameras[..., HEIGHT, None, None] * rays[..., :2, :] + cameras[..., :2, None] * down, down], -2
    )


def transform(homographies: Floats, points: Floats) -> Floats:
    """Map points, (..., n, 2), by homographies, (..., 3, 3). NaN where the third coordinate isn't positive."""
    mapped = points @ np.swapaxes(homographies[..., :2], -1, -2) + homographies[..., None, :, 2]
    return np.asarray(mapped[..., :2] / np.where(mapped[..., 2:] > 1e-9, mapped[..., 2:], np.nan))


def from_pixels(width: float, height: float) -> Floats:
    """The homography from the pixels of a picture of this size to picture points."""
    return np.array([[1 / width, 0, -0.5], [0, 1 / width, -0.5 * height / width], [0, 0, 1]])


def to_pixels(width: float, height: float) -> Floats:
    """The homography from picture points to the pixels of a picture of this size."""
    return np.array([[width, 0, width / 2], [0, width, height / 2], [0, 0, 1]], float)


def looking_at(places: Floats, aims: Floats, view_widths_m: Floats | float) -> Floats:
    """Level cameras at `places`, (..., 3), whose pictures are centred on `aims`, (..., 2), and that wide there."""
    toward = aims - places[..., :2]
    ground_distance = np.linalg.norm(toward, axis=-1)
    cameras = np.zeros((*ground_distance.shape, PARAMETERS))
    cameras[..., :3] = places
    cameras[..., PAN] = np.arctan2(toward[..., 0], toward[..., 1])
    cameras[..., TILT] = np.arctan2(places[..., 2], ground_distance)
    cameras[..., LOG_FOCAL] = np.log(np.hypot(ground_distance, places[..., 2]) / view_widths_m)
    return cameras


def rough_camera(homographies: Floats, around: Floats) -> Floats:
    """Level cameras with about these picture-to-ground homographies, as a start for a fit.

    `around`, (..., 2), is a picture point on the ground, near which the homographies are best. However poor they are,
    the cameras stand above the ground at a distance that is usual in a stadium.
    """
    row = np.stack([np.zeros_like(around[..., 1]), around[..., 1], np.ones_like(around[..., 1])], axis=-1)
    mapped = (homographies @ row[..., None])[..., 0]
    aims = mapped[..., :2] / mapped[..., 2:]
    slopes = (homographies[..., :2, :2] - aims[..., None] * homographies[..., 2:, :2]) / mapped[..., 2:, None]
    view_width = np.maximum(np.linalg.norm(slopes[..., 0], axis=-1), 1e-3)
    ahead = np.stack([-slopes[..., 1, 0], slopes[..., 0, 0]], axis=-1) / view_width[..., None]
    view_depth = np.maximum(-(slopes[..., 1] * ahead).sum(axis=-1), 1e-3)
    tilt = np.arcsin(np.clip(view_width / view_depth, 0.05, 0.95))
    # The nearer the camera, the nearer the horizon is to the aim in the picture.
    nearness = np.maximum(homographies[..., 2, 1] / mapped[..., 2], 1e-3)
    distance = np.clip(view_width / np.tan(tilt) / nearness, *_DISTANCES_M)
    place = aims - ahead * (distance * np.cos(tilt))[..., None]
    cameras = looking_at(np.concatenate([place, (distance * np.sin(tilt))[..., None]], axis=-1), aims, view_width)
    cameras[..., TILT] -= np.arctan(around[..., 1] * view_width / distance)
    return cameras


def turned_with(cameras: Floats, motions: Floats) -> Floats:
    """The cameras after the pan, tilt and zoom that move their pictures by these similarities, (..., 3, 3)."""
    now_in_centre = np.linalg.inv(motions)[..., 2]
    ray = (np.swapaxes(_rotation(cameras), -1, -2) @ (now_in_centre / _lens(cameras))[..., None])[..., 0]
    turned = cameras.copy()
    for direction, sign in ((ray, 1), (_rotation(cameras)[..., 2, :], -1)):
        turned[..., PAN] += sign * np.arctan2(direction[..., 0], direction[..., 1])
        turned[..., TILT] += sign * np.arctan2(-direction[..., 2], np.hypot(direction[..., 0], direction[..., 1]))
    turned[..., LOG_FOCAL] += np.log(np.hypot(motions[..., 0, 0], motions[..., 1, 0]))
    return turned


def _lens(cameras: Floats) -> Floats:
    focal = np.exp(cameras[..., LOG_FOCAL])
    return np.stack([focal, focal * np.exp(cameras[..., LOG_STRETCH]), np.ones_like(focal)], axis=-1)


def _rotation(cameras: Floats) -> Floats:
    head = _turn(cameras[..., ROLL], 2) @ _turn(cameras[..., TILT], 0) @ _LEVEL_VIEW @ _turn(cameras[..., PAN], 2)
    return np.asarray(head @ _turn(cameras[..., LEAN_X], 0) @ _turn(cameras[..., LEAN_Y], 1))


def _turn(angles: Floats, axis: int) -> Floats:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((*angles.shape, 3, 3))
    matrices[..., axis, axis] = 1
    matrices[..., first, first] = matrices[..., second, second] = np.cos(angles)
    matrices[..., second, first] = np.sin(angles)
    matrices[..., first, second] = -matrices[..., second, first]
    return matrices
