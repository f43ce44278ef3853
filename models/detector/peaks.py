"""From the search network's maps to places in the picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.detections import MAX_PLAYERS, Boxes
from throughball.models.detector.architecture import Architecture

_LOG_SIZE_LIMIT = 3
_SAME_PLAYER_SHARE = 0.3
"""Two centres are one player's if they lie within this share of the box."""


def sigmoid(logits: NDArray[np.floating]) -> NDArray[np.float32]:
    return (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32)


def ball_peaks(logits: NDArray[np.float32], most: int, architecture: Architecture) -> NDArray[np.float32]:
    """Return (n, 3) of x and y in pixels and the logit, best first, from the (h, w) ball map."""
    rows, columns = _peaks(logits, architecture.ball_floor_logit, most)
    steps = np.arange(-1, 2)
    near_rows = np.clip(rows[:, None, None] + steps[:, None], 0, logits.shape[0] - 1)
    near_columns = np.clip(columns[:, None, None] + steps, 0, logits.shape[1] - 1)
    weight = sigmoid(logits[near_rows, near_columns]) ** 2
    x, y = ((weight * cells).sum((1, 2)) / weight.sum((1, 2)) + 0.5 for cells in (near_columns, near_rows))
    stride = architecture.ball_stride
    return np.column_stack([x * stride, y * stride, logits[rows, columns]]).astype(np.float32)


def player_boxes(maps: NDArray[np.float32], architecture: Architecture) -> Boxes:
    """Return the players' boxes, from the (5, h, w) player maps."""
    rows, columns = _peaks(maps[0], architecture.player_floor_logit, MAX_PLAYERS)
    logit, offset_x, offset_y, log_width, log_height = maps[:, rows, columns]
    stride = architecture.player_stride
    x, y = (columns + 0.5 + offset_x) * stride, (rows + 0.5 + offset_y) * stride
    log_size = np.clip([log_width, log_height], -_LOG_SIZE_LIMIT, _LOG_SIZE_LIMIT)
    width, height = architecture.player_unit_px * np.exp(log_size)
    # A tall player can peak twice; the weaker peak then points at the same centre.
    same = (np.abs(x - x[:, None]) < _SAME_PLAYER_SHARE * width) & (
        np.abs(y - y[:, None]) < _SAME_PLAYER_SHARE * height
    )
    return np.asarray(
        np.column_stack([x, y, width, height, sigmoid(logit)])[~np.tril(same, -1).any(axis=1)], np.float32
    )


def _peaks(logits: NDArray[np.float32], floor: float, most: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the rows and columns of the highest local maxima above `floor`."""
    found = np.flatnonzero((logits > floor) & (logits >= cv2.dilate(logits, np.ones((3, 3), np.uint8))))
    return np.divmod(found[np.argsort(-logits.flat[found], kind="stable")[:most]], logits.shape[1])
