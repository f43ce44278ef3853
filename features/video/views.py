"""Each frame's view and camera shot, decided over the whole video.

One picture can't tell pale turf from a grey wall, nor a cut from a close-up that moves too fast to follow. Both are
decided here, after the decode, so that neither depends on the order in which pictures were analysed.
"""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.spans import runs_of
from throughball.features.video.picture import FPS
from throughball.features.video.surface import tint

VIEWS = ("wide", "close_up", "off_pitch", "transition")
WIDE, CLOSE_UP, OFF_PITCH, TRANSITION = range(len(VIEWS))
Flags = NDArray[np.bool_]
Views = NDArray[np.intp]
"""For each frame, an index into `VIEWS`."""

_PALETTE_LEVELS = 6
_CUT_PALETTE_CHANGE = 0.3  # Hellinger's distance: 0 for the same colours, and 1 for none in common
_BRIEF_FRAMES = 4
_PLAY_FIGURES = 3
_LEAST_PEOPLED_SHARE = 1 / 3  # of a take; a fixed camera also records the empty pitch
_PLAY_FRAMES, _LONG_PLAY_FRAMES = 2 * FPS, 8 * FPS
_OWN_SURFACE_FRAMES = 45 * FPS  # no broadcast holds a crowd or a wall this long
_LEAST_SURFACE_SHARE = 0.25  # of all the play
_SAME_TINT = 0.05


class Sightings(NamedTuple):
    """What each picture says by itself, as `PitchView` has it, with a row for each frame."""

    view: Views
    may_show_play: Flags
    figures: NDArray[np.intp]
    is_green: Flags
    grass_rgb: NDArray[np.float32]
    palette: NDArray[np.float16]
    is_lost: Flags
    """The camera can't be followed from the frame before."""


def palette(small: NDArray[np.uint8]) -> NDArray[np.float16]:
    """Return the square root of each coarse colour's share of an RGB picture."""
    counts = cv2.calcHist([small], [0, 1, 2], None, [_PALETTE_LEVELS] * 3, [0, 256] * 3).ravel()
    return np.asarray(np.sqrt(counts / counts.sum()), np.float16)


def views_and_cuts(seen: Sightings, *, wide_only: bool) -> tuple[Views, Flags]:
    """Return each frame's view, and whether a new camera shot starts at it.

    Without `wide_only`, all but transitions count as wide.
    """
    if not wide_only:
        view = np.where(seen.view == TRANSITION, TRANSITION, WIDE)
        return view, seen.is_lost | _changes(view == WIDE)
    followed = [slice(*ends) for ends in pairwise(np.unique([0, *np.flatnonzero(seen.is_lost), len(seen.view)]))]
    is_cut = seen.is_lost & _colours_change(seen.palette)
    view = _on_the_videos_surface(seen, followed)
    for start, stop in runs_of((view != WIDE) & (view != TRANSITION)):  # someone passing the lens is no new view
        if stop - start <= _BRIEF_FRAMES and start and not seen.is_lost[start : stop + 1].any():
            view[start:stop] = WIDE
    view[(view == WIDE) & _in_a_restless_shot(view, is_cut, followed)] = CLOSE_UP
    # Play can't be tracked across an unknown move of the camera, so in a wide view each one starts a camera shot.
    return view, is_cut | (seen.is_lost & (view == WIDE)) | _changes(view == WIDE)


def _on_the_videos_surface(seen: Sightings, followed: list[slice]) -> Views:
    """Return the views, given the surfaces on which this video shows play: figures, under a camera that is followed."""
    view, is_play = seen.view.copy(), np.zeros(len(seen.view), bool)
    is_surface, has_figures = seen.is_green.copy(), seen.may_show_play & (seen.figures >= _PLAY_FIGURES)
    for frames in followed:
        length = frames.stop - frames.start
        is_long_enough = length >= min(_PLAY_FRAMES, len(view))
        if is_long_enough and has_figures[frames].mean() >= _LEAST_PEOPLED_SHARE:
            is_play[frames] = seen.may_show_play[frames] & (view[frames] != TRANSITION)
            if length >= _LONG_PLAY_FRAMES:  # a panorama's thin strip of pitch, or a spectator in front of the lens
                view[frames][is_play[frames]] = WIDE
            # Light changes in a long take, and so a take that is long, or mostly green, vouches for all of itself.
            is_surface[frames] |= length >= _OWN_SURFACE_FRAMES or seen.is_green[frames].mean() > 0.5
    is_play &= view == WIDE
    tints = tint(seen.grass_rgb)
    sample = tints[is_play][:: is_play.sum() // 200 + 1]
    for frames in followed:
        if len(sample) and not is_surface[frames].all():
            is_alike = np.abs(sample - np.median(tints[frames], axis=0)).max(axis=1) < _SAME_TINT
            is_surface[frames] |= is_alike.mean() >= _LEAST_SURFACE_SHARE
    return np.where(is_surface | (view == TRANSITION), view, OFF_PITCH)


def _in_a_restless_shot(view: Views, is_cut: Flags, followed: list[slice]) -> Flags:
    """Return the frames around which the camera is lost again and again, with no cut. Only a long lens does that."""
    is_brief = [frames.stop - frames.start < _BRIEF_FRAMES for frames in followed]
    is_unsteady = [brief or not (view[frames] == WIDE).any() for brief, frames in zip(is_brief, followed, strict=True)]
    restless = np.zeros(len(view), bool)
    for number, (before, after) in enumerate(pairwise(followed)):
        if is_unsteady[number] and is_unsteady[number + 1] and not is_cut[after.start]:
            restless[before.start : after.stop] = True
    return restless


def _colours_change(palettes: NDArray[np.float16]) -> Flags:
    overlap = np.einsum("ij,ij->i", palettes[1:], palettes[:-1], dtype=np.float32)
    return np.asarray(np.r_[False, 1 - overlap > _CUT_PALETTE_CHANGE**2])


def _changes(flags: Flags) -> Flags:
    return np.asarray(np.r_[False, np.diff(flags)])
