"""How well a camera agrees with what the network saw. Arrays have a leading axis of frames."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from throughball.features.pitch import pinhole
from throughball.features.pitch.least_squares import homogeneous
from throughball.features.pitch.markings import MARKINGS, Floats, Marking, Pitch
from throughball.features.pitch.sightings import PIXEL, Sightings

BOUNDARY = (MARKINGS.index("touchline"), MARKINGS.index("goal_line"))
ON_MARKING_PX = 2.5
_END_SLACK_M = 2.5
_FOUND_WITHIN_PX = 24
_EDGE_PX = 12  # the network isn't asked for lines along the picture's edge
_PIECE_M = 5.0
_LONGEST_PIECE = 0.25  # of the picture's width
_LEAST_POINTS = 16
_LEAST_OF_A_KIND = 5
_LEAST_EXPLAINED = 0.7
_LEAST_FOUND = 0.6


class Agreement(NamedTuple):
    explained: Floats
    """The share of the points that lie on a marking."""
    found: Floats
    """Of the markings in view, the share, by length in the picture, that has such a point nearby."""
    is_enough: NDArray[np.bool_]


def agreement(seen: Sightings, cameras: Floats, pitch: Pitch, aspect: float) -> Agreement:
    """Compare the points with the markings that the cameras expect, both ways round."""
    is_on, explained = explained_points(seen, cameras, pitch)
    chains, to_picture = pitch.outlines(_PIECE_M), pinhole.to_picture(cameras)
    starts = pinhole.transform(to_picture, np.concatenate([chain[:-1] for chain in chains]))
    ends = pinhole.transform(to_picture, np.concatenate([chain[1:] for chain in chains]))
    middles = (starts + ends) / 2
    frame, piece = np.nonzero((np.abs(middles) + _EDGE_PX * PIXEL < (0.5, aspect / 2)).all(axis=-1))
    lengths = np.minimum(np.linalg.norm((ends - starts)[frame, piece], axis=-1), _LONGEST_PIECE)
    points = np.where(is_on, seen.points @ (1, 1j), np.inf).astype(np.complex64)
    gaps = np.abs(points[frame] - (middles[frame, piece] @ (1, 1j)).astype(np.complex64)[:, None])
    is_found = gaps.min(axis=1) < _FOUND_WITHIN_PX * PIXEL
    found_length, length = (np.bincount(frame, own, len(cameras)) for own in (lengths * is_found, lengths))
    found = found_length / np.maximum(length, 1e-9)
    is_enough = (explained >= _LEAST_EXPLAINED) & (found >= _LEAST_FOUND) & (is_on.sum(axis=1) >= _LEAST_POINTS)
    return Agreement(explained, found, is_enough)


def is_unmistakable(seen: Sightings, cameras: Floats, pitch: Pitch) -> NDArray[np.bool_]:
    """Whether each camera rests on three kinds of marking, or on the centre circle in both halves.

    Less can be read in two ways: an arc and a touchline may be at the centre or at either penalty area.
    """
    to_ground = pinhole.to_ground(cameras)
    kinds, distances = nearest_markings(seen, to_ground, pitch)
    is_of_kind = (kinds[..., None] == np.arange(len(MARKINGS))) & (distances[..., None] <= ON_MARKING_PX * PIXEL)
    on_circle, x = is_of_kind[..., MARKINGS.index("centre_circle")], pinhole.transform(to_ground, seen.points)[..., 0]
    in_each_half = np.minimum((on_circle & (x > 2)).sum(axis=1), (on_circle & (x < -2)).sum(axis=1))
    return np.asarray(((is_of_kind.sum(axis=1) >= _LEAST_OF_A_KIND).sum(axis=1) >= 3) | (in_each_half >= _LEAST_POINTS))


def explained_points(
    seen: Sightings, cameras: Floats, pitch: Pitch, within_px: float = ON_MARKING_PX
) -> tuple[NDArray[np.bool_], Floats]:
    """Which points the cameras put on a marking, and their share in each frame.

    The edge of the grass and the foot of the boards look like a touchline, so such points beyond it count only half.
    """
    to_ground = pinhole.to_ground(cameras)
    is_on = nearest_markings(seen, to_ground, pitch)[1] <= within_px * PIXEL
    is_beyond = np.isin(seen.kinds, BOUNDARY) & ~is_on & ~pitch.contains(pinhole.transform(to_ground, seen.points))
    return is_on, is_on.sum(axis=1) / np.maximum((seen.kinds >= 0).sum(axis=1) - is_beyond.sum(axis=1) / 2, 1)


def nearest_markings(seen: Sightings, to_ground: Floats, pitch: Pitch) -> tuple[NDArray[np.intp], Floats]:
    """For each point, the kind of the marking that is nearest in the picture, or -1; and its distance there."""
    matrices = to_ground.astype(np.float32)  # this is most of the fit's work, and needs few digits
    x, y, depth = np.moveaxis(homogeneous(seen.points).astype(np.float32) @ matrices.transpose(0, 2, 1), -1, 0)
    is_usable, depth = (depth > 1e-4) & (seen.kinds >= 0), np.maximum(depth, 1e-4)
    x, y = x / depth, y / depth
    (x_right, x_down), (y_right, y_down) = (
        [(matrices[:, row, axis, None] - place * matrices[:, 2, axis, None]) / depth for axis in (0, 1)]
        for row, place in enumerate((x, y))
    )
    kinds, nearest = np.full(x.shape, -1), np.full(x.shape, np.inf)
    for kind, fields in enumerate(pitch.markings().tolist()):
        marking = Marking(*fields)
        metres, by_x, by_y = marking.distance(x, y)
        distance = np.abs(metres) / np.sqrt(
            (by_x * x_right + by_y * y_right) ** 2 + (by_x * x_down + by_y * y_down) ** 2 + 1e-9
        )
        is_nearer = (distance < nearest) & is_usable & marking.is_painted(x, y, _END_SLACK_M)
        kinds[is_nearer], nearest[is_nearer] = kind, distance[is_nearer]
    return kinds, nearest
