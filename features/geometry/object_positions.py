"""PassNet's Objects Position Vector (section 4.2): the ball and the five players closest to it."""

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.scene import Scene

PLAYERS = 5
MIN_BALL_SCORE = 0.25
BALL_FLAG = (0, 0, 0, 0)
PLAYER_FLAG = (1, 0, 2, 2)


def object_position_vectors(scene: Scene) -> NDArray[np.float32]:
    """Return (frames, 24), which is six times: is a player, was detected, x, y; from -1 to 1, right and down.

    The ball is the best candidate, if it scores `MIN_BALL_SCORE`. Closeness is measured in pixels.
    """
    frames = np.arange(len(scene))
    scores = np.nan_to_num(scene.ball_scores)
    has_ball = scores.max(axis=1) >= MIN_BALL_SCORE
    ball = np.where(has_ball, scene.balls[frames, scores.argmax(axis=1)], scene.size / 2)
    centres = scene.feet - 0.5j * scene.heights
    closest = np.argsort(np.abs(centres - ball[:, None]), axis=1, kind="stable")[:, :PLAYERS]  # NaN sorts last
    objects = np.column_stack([ball, centres[frames[:, None], closest]])
    x, y = np.clip([2 * objects.real / scene.size.real - 1, 2 * objects.imag / scene.size.imag - 1], -1, 1)
    vectors = np.stack([np.ones_like(x), np.ones_like(x), x, y], axis=2)
    vectors[:, 0, 0] = 0
    vectors[np.isnan(objects)] = PLAYER_FLAG
    vectors[~has_ball, 0] = BALL_FLAG
    return vectors.reshape(len(scene), -1).astype(np.float32)
