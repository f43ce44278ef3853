"""Which frames are replays.

A marked frame drops out of every total, so no single sign is enough. A replay has to stand where a director puts
one: in a break in the live play, reached through a close-up, a dissolve or a wipe, and soon over.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from throughball.features.spans import runs_of
from throughball.features.video.picture import FPS
from throughball.features.video.score_bug import BugSigns, Screens
from throughball.features.video.surface import tint
from throughball.features.video.wipes import find_wipes

Flags = NDArray[np.bool_]

_LONGEST_BREAK_FRAMES = 90 * FPS  # a goal's celebration and all its replays
_LONGEST_REPLAYS_FRAMES = 45 * FPS
_LONGEST_ANGLE_FRAMES = 25 * FPS
_SHORTEST_REPLAY_FRAMES = 2 * FPS
_BARE_SHARE = 0.75  # of a camera shot; in the rest, scenery may look a little like the bug
_LEAST_PAIRED_SHARE = 0.75  # of the wipes
_MOST_WIPED_SHARE = 1 / 3  # of the video
_SAME_GRASS_TINT = 0.04  # two cameras at one match differ by about half of this


def find_replays(
    is_wide: Flags,
    camera_shot: NDArray[np.intp],
    screens: Screens,
    signatures: NDArray[np.uint8],
    grass_rgb: NDArray[np.float32],
) -> NDArray[np.float64]:
    """Return, for each frame, 1 in a replay, 0 in live play, and NaN where the broadcast gives no sure sign."""
    edges = [0, *(np.flatnonzero(np.diff(camera_shot)) + 1).tolist(), len(is_wide)]
    shots = [slice(start, stop) for start, stop in pairwise(edges)]
    bug = screens.score_bug([frames for frames in shots if is_wide[frames.start]])
    replay = _without_the_bug(is_wide, shots, bug, tint(grass_rgb))
    # Some broadcasters keep the bug in replays. Only if it goes for some does it vouch for live play.
    is_live = bug.is_shown & bool(replay[is_wide].any())
    wiped = _between_wipes(find_wipes(is_wide, camera_shot, signatures), is_live)
    return np.select([replay | wiped, is_live], [1.0, 0.0], np.nan)


def _without_the_bug(is_wide: Flags, shots: list[slice], bug: BugSigns, tints: NDArray[np.float32]) -> Flags:
    """Return the camera shots that lack the score bug from end to end, in a short break after play that has it."""
    has_bug, lacks_bug, is_long, replay = np.zeros((4, len(is_wide)), bool)
    for frames in shots:
        has_bug[frames] = is_wide[frames] & bug.is_shown[frames].any()
        lacks_bug[frames] = bug.is_hidden[frames].mean() >= _BARE_SHARE and not bug.is_shown[frames].any()
        is_long[frames] = frames.stop - frames.start > _LONGEST_ANGLE_FRAMES
    for start, stop in runs_of(~has_bug):
        is_led_in = start > 0 and not is_wide[start]
        bare = is_wide[start:stop] & lacks_bug[start:stop]
        is_short = stop - start <= _LONGEST_BREAK_FRAMES and bare.sum() <= _LONGEST_REPLAYS_FRAMES
        if not (is_led_in and is_short and bare.any()) or is_long[start:stop][bare].any():
            continue
        # If the bug never comes back, this may be the next match of a compilation.
        if stop < len(is_wide) or _is_same_pitch(tints[has_bug], tints[start:stop][bare]):
            # The close-ups before the first angle and after the last may as well be live.
            first, last = start + np.flatnonzero(bare)[[0, -1]]
            replay[first : last + 1] = lacks_bug[first : last + 1]
    return replay


def _is_same_pitch(live_tints: NDArray[np.float32], later_tints: NDArray[np.float32]) -> bool:
    """Say whether the grass's usual tint in the later frames is one that it had in live play."""
    return bool(np.abs(live_tints - np.median(later_tints, axis=0)).max(axis=1).min() < _SAME_GRASS_TINT)


def _between_wipes(wipes: NDArray[np.intp], is_live: Flags) -> Flags:
    """Return the frames from each wipe to its partner, if this video's wipes come in pairs.

    An editor also puts wipes between the live scenes of a highlight. Those come in long chains, or far apart.
    """
    wiped = np.zeros(len(is_live), bool)
    is_near = wipes[1:, 0] - wipes[:-1, 1] <= _LONGEST_REPLAYS_FRAMES
    chains = [wipes[first : last + 1] for first, last in runs_of(is_near)]
    # With an odd number, one was missed, and nothing says which side of each is the replay.
    pairs = [pair for chain in chains if len(chain) in (2, 4) for pair in chain.reshape(-1, 2, 2)]
    if 2 * len(pairs) < _LEAST_PAIRED_SHARE * len(wipes):
        return wiped
    for (start, inside), (outside, stop) in pairs:
        if outside - inside >= _SHORTEST_REPLAY_FRAMES and is_live[inside:outside].mean() < 0.5:
            wiped[start:stop] = True
    return wiped if wiped.mean() <= _MOST_WIPED_SHARE else np.zeros_like(wiped)
