"""The score bug: the widest graphic that stays put on the screen while the camera pans behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.video.picture import FPS

_COLUMNS, _ROWS = 160, 90
_TOP_ROWS, _BOTTOM_ROWS = 22, 14  # graphics keep to these bands
_WINDOW_FRAMES = 2 * FPS
_LEAST_PAN = 0.03  # of the picture's width, which moves the scenery clear of where it was
_STRONG_EDGE, _LASTING_SHARE = 6, 0.75
_LEAST_EDGE_PIXELS = 12
_LEAST_ASPECT, _WIDEST_SHARE = 1.5, 0.6
_MOST_SHOTS_SEARCHED = 16
_LEAST_SHOWN_SHARE = 0.25  # of the wide view; a highlight can be mostly replays
_CAPTION_FRAMES = 15 * FPS  # a player's name is gone by then
_RIVAL_COLUMNS = 20  # wider than the word "replay"
_SHOWN, _HIDDEN = 0.55, 0.25  # of a graphic's edges


def screen_details(thumbnails: Sequence[NDArray[np.uint8]], is_new_scene: NDArray[np.bool_]) -> dict[str, NDArray[Any]]:
    """Return what `Screens` needs of some grey thumbnails in a row: each short window's detail, and its length."""
    starts = np.flatnonzero(is_new_scene | (np.arange(len(thumbnails)) % _WINDOW_FRAMES == 0))
    edges = np.append(starts, len(thumbnails))
    details = [_upright_edges(thumbnails[start:stop:3]) for start, stop in pairwise(edges)]
    return {"screen_detail": np.array(details), "screen_frames": np.diff(edges)}


def _upright_edges(thumbnails: Sequence[NDArray[np.uint8]]) -> NDArray[np.int8]:
    """Return the edges that the pictures share, in the two bands. Level edges are left out, as they outlast a pan."""
    mean = cv2.resize(np.mean(thumbnails, axis=0, dtype=np.float32), (_COLUMNS, _ROWS), interpolation=cv2.INTER_AREA)
    bands = np.delete(mean, np.s_[_TOP_ROWS:-_BOTTOM_ROWS], axis=0)
    return np.asarray(np.clip(bands - cv2.blur(bands, (5, 1)), -127, 127), np.int8)


class Graphic(NamedTuple):
    pixels: NDArray[np.bool_]
    edges: NDArray[np.float64]
    """The detail at those pixels."""
    width: int
    is_at_top: bool

    def share_in(self, details: NDArray[np.int8]) -> NDArray[np.float64]:
        """Return how much of it each window has: 1 for all its edges, and about 0 for any scenery."""
        return np.asarray(np.clip(details[:, self.pixels] / self.edges, -1, 1).mean(axis=1))


class BugSigns(NamedTuple):
    """For each frame. Both are false where it is unclear."""

    is_shown: NDArray[np.bool_]
    is_hidden: NDArray[np.bool_]


@dataclass(frozen=True)
class Screens:
    """A video's detail in the bands where graphics lie."""

    details: NDArray[np.int8]
    """(windows, rows, columns)."""
    window_frames: NDArray[np.intp]
    pan: NDArray[np.float64]
    """For each frame, how far the scenery moved sideways, as a share of the picture's width."""

    def score_bug(self, wide_shots: list[slice]) -> BugSigns:
        """Return where the bug is shown and where hidden, given the frames of each wide camera shot.

        It is not hidden in a camera shot that has another bug: that is another broadcast, or another half.
        """
        found = self._widest_lasting_graphic(wide_shots)
        if found is None:
            return BugSigns(*np.zeros((2, len(self.pan)), bool))
        bug, source = found
        share = bug.share_in(self.details)[self._window_of]
        is_hidden = share < _HIDDEN
        for frames in wide_shots:
            if is_hidden[frames].any() and any(self._is_rival(own, bug, source) for own in self._graphics(frames)):
                is_hidden[frames] = False
        return BugSigns(share > _SHOWN, is_hidden)

    def _widest_lasting_graphic(self, wide_shots: list[slice]) -> tuple[Graphic, slice] | None:
        """Return the bug, and the camera shot that it was taken from. One at the top beats any at the bottom."""
        longest = sorted(wide_shots, key=lambda frames: frames.start - frames.stop)[:_MOST_SHOTS_SEARCHED]
        candidates = [(graphic, frames) for frames in longest for graphic in self._graphics(frames)]
        if not candidates:
            return None
        wide_windows = np.concatenate([self._window_of[frames] for frames in wide_shots])
        for graphic, frames in sorted(candidates, key=lambda own: (own[0].is_at_top, own[0].width), reverse=True):
            is_shown = graphic.share_in(self.details)[wide_windows] > _SHOWN
            if is_shown.mean() >= _LEAST_SHOWN_SHARE and (graphic.is_at_top or is_shown.sum() >= _CAPTION_FRAMES):
                return graphic, frames
        return None

    def _is_rival(self, other: Graphic, bug: Graphic, source: slice) -> bool:
        """Say whether a graphic could be a bug too. A channel's logo, which is shown beside the bug, is not one."""
        is_like_a_bug = other.is_at_top >= bug.is_at_top and other.width >= min(_RIVAL_COLUMNS, bug.width)
        return is_like_a_bug and bool(np.median(other.share_in(self.details[self._windows(source)])) < _SHOWN)

    def _graphics(self, camera_shot: slice) -> list[Graphic]:
        """Return the level strips of detail that last through a camera shot; none if it pans too little to tell."""
        details = self.details[self._windows(camera_shot)]
        # Only the pan between windows counts: within one, the scenery is blurred but stays where it is.
        window = self._window_of[camera_shot] - self._window_of[camera_shot.start]
        places = np.bincount(window, np.cumsum(self.pan[camera_shot])) / np.bincount(window)
        if len(window) < _WINDOW_FRAMES or np.ptp(places) < _LEAST_PAN:
            return []
        usual = np.median(details, axis=0)
        is_steady = np.abs(details - usual) < np.abs(usual) / 2
        lasting = (np.abs(usual) > _STRONG_EDGE) & (is_steady.mean(axis=0) >= _LASTING_SHARE)
        lasting &= lasting[:_TOP_ROWS].mean(axis=0) < _LASTING_SHARE  # the side of a black bar
        joined_up = cv2.morphologyEx(lasting.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8))
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(joined_up)
        graphics = []
        for label, (_, top, width, height, _) in enumerate(boxes.tolist()[1:], 1):
            if _LEAST_ASPECT * height <= width <= _WIDEST_SHARE * _COLUMNS:
                pixels = lasting & (labels == label)
                if pixels.sum() >= _LEAST_EDGE_PIXELS:
                    graphics.append(Graphic(pixels, usual[pixels], width, top < _TOP_ROWS))
        return graphics

    def _windows(self, frames: slice) -> slice:
        return slice(self._window_of[frames.start], self._window_of[frames.stop - 1] + 1)

    @cached_property
    def _window_of(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.details)), self.window_frames)
