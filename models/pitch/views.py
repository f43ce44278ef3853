"""Random cameras for training: real TV poses, and invented ones from the stands, the touchline and behind a goal."""

import numpy as np
from numpy.random import Generator

from throughball.features.pitch import pinhole
from throughball.features.pitch.markings import Floats, Pitch

_SHARES = {"real": 0.18, "gantry": 0.36, "off_centre": 0.18, "low": 0.12, "end_on": 0.16}
CLOSE_UP_WIDTHS_M = (3.0, 11.0)


def random_cameras(count: int, real_cameras: Floats, rng: Generator) -> Floats:
    """Cameras with a wide view. Each stands at negative y, or behind the goal at negative x.

    A pitch looks the same from the opposite side, so the network is taught only these.
    """
    return np.array([_random_camera(real_cameras, rng) for _ in range(count)])


def _random_camera(real_cameras: Floats, rng: Generator) -> Floats:
    end, side = Pitch().corner
    aim = np.array([rng.uniform(-0.92, 0.92) * end, np.clip(rng.normal(0, 14), -28, 30)])
    view_width = _log_uniform(20, 65, rng) if rng.random() < 0.7 else rng.uniform(55, 110)
    match kind := rng.choice(list(_SHARES), p=list(_SHARES.values())):
        case "real":
            camera = real_cameras[rng.integers(len(real_cameras))].copy()
            camera[[pinhole.X, pinhole.PAN]] *= rng.choice([-1, 1])
            camera[[pinhole.PAN, pinhole.TILT, pinhole.LOG_FOCAL]] += rng.normal(0, [0.04, 0.01, 0.12])
        case "gantry" | "off_centre":
            back = side + rng.uniform(8, 58)
            along = rng.normal(0, 3) if kind == "gantry" else rng.uniform(-42, 42)
            camera = pinhole.looking_at(np.array([along, -back, back * _log_uniform(0.15, 0.72, rng)]), aim, view_width)
        case "low":
            place = np.array([rng.normal(0, 7), -side - rng.uniform(1.5, 14), rng.uniform(3, 10)])
            camera = pinhole.looking_at(place, aim, view_width)
            camera[pinhole.LOG_FOCAL] = np.log(_log_uniform(0.5, 2.0, rng))
            camera[pinhole.TILT] += rng.uniform(0, 0.13) / np.exp(camera[pinhole.LOG_FOCAL])
        case _:
            back = rng.uniform(4, 55)
            place = np.array([-end - back, rng.normal(0, 6), rng.uniform(0.45, 1.25) * (16 + 0.75 * back)])
            camera = pinhole.looking_at(place, aim * [0.85, 0.6], _log_uniform(35, 115, rng))
    camera[pinhole.LOG_FOCAL] = max(camera[pinhole.LOG_FOCAL], np.log(0.5))
    camera[[pinhole.ROLL, pinhole.LOG_STRETCH]] = rng.normal(0, [0.012, 0.02])
    return np.asarray(camera)


def random_pitch(rng: Generator) -> Pitch:
    """Most pitches have the usual size."""
    return Pitch() if rng.random() < 0.7 else Pitch(rng.uniform(96, 110), rng.uniform(62, 72))


def random_crops(count: int, rng: Generator) -> Floats:
    """Homographies between picture points that zoom, pan and stretch a real picture, as another camera might see it."""
    zoom = np.where(rng.random(count) < 0.25, rng.uniform(0.92, 1.1, count), rng.uniform(1, 2.3, count))
    stretch = np.exp(rng.normal(0.03, 0.1, count))
    centre = rng.uniform(-1, 1, (count, 2)) * [0.5, 0.2] * np.abs(1 - 1 / zoom[:, None])
    roll, shear = rng.normal(0, 0.02, count), rng.normal(0, 0.08, count)
    shift = np.tile(np.eye(3), (count, 1, 1))
    shift[:, :2, 2] = -centre
    turn = np.tile(np.eye(3), (count, 1, 1))
    turn[:, 0, 0], turn[:, 0, 1] = zoom, zoom * (shear - roll)
    turn[:, 1, 0], turn[:, 1, 1] = zoom * roll, zoom * stretch
    turn[:, 2, :2] = centre * 0.6 + rng.normal(0, 0.08, (count, 2))
    return np.asarray(turn @ shift)


def _log_uniform(low: float, high: float, rng: Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
