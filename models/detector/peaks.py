"""From the search network's maps to places in the picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.detections import MAX_PLAYERS, Boxes
from throughball.models.detector.architecture import BALL_STRIDE, PLAYER_STRIDE, PLAYER_UNIT_PX

_BALL_FLOOR_LOGIT = -4.0
_PLAYER_FLOOR_LOGIT = -0.4


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.float32]:
    return (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32)


def ball_peaks(logits: NDArray[np.float32], most: int) -> NDArray[np.float32]:
    """(n, 3) of x and y in pixels and the logit, best first, from the (h, w) ball map."""
    rows, columns = _peaks(logits, _BALL_FLOOR_LOGIT, most)
    steps = np.arange(-1, 2)
    near_rows = np.clip(rows[:, None, None] + steps[:, None], 0, logits.shape[0] - 1)
    near_columns = np.clip(columns[:, None, None] + steps, 0, logits.shape[1] - 1)
    weight = sigmoid(logits[near_rows, near_columns]) ** 2
    x, y = ((weight * cells).sum((1, 2)) / weight.sum((1, 2)) + 0.5 for cells in (near_columns, near_rows))
    return np.column_stack([x * BALL_STRIDE, y * BALL_STRIDE, logits[rows, columns]]).astype(np.float32)


def player_boxes(maps: NDArray[np.float32]) -> Boxes:
    """From the (5, h, w) player maps."""
    rows, columns = _peaks(maps[0], _PLAYER_FLOOR_LOGIT, MAX_PLAYERS)
    logit, offset_x, offset_y, log_width, log_height = maps[:, rows, columns]
    x, y = (columns + 0.5 + offset_x) * PLAYER_STRIDE, (rows + 0.5 + offset_y) * PLAYER_STRIDE
    width, height = PLAYER_UNIT_PX * np.exp(np.clip([log_width, log_height], -3, 3))
    # A tall player can peak twice; the weaker peak then points at the same centre.
    same = (np.abs(x - x[:, None]) < 0.3 * width) & (np.abs(y - y[:, None]) < 0.3 * height)
    return np.asarray(
        np.column_stack([x, y, width, height, sigmoid(logit)])[~np.tril(same, -1).any(axis=1)], np.float32
    )


def _peaks(logits: NDArray[np.float32], floor: float, most: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    found = np.flatnonzero((logits > floor) & (logits >= cv2.dilate(logits, np.ones((3, 3), np.uint8))))
    return np.divmod(found[np.argsort(-logits.flat[found], kind="stable")[:most]], logits.shape[1])
