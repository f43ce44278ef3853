"""Replays, on drawn broadcasts: scenery that pans behind a score bug, a channel's logo, close-ups and wipes."""

import cv2
import numpy as np
import pytest

from throughball.features.video.picture import FPS
from throughball.features.video.replays import find_replays
from throughball.features.video.score_bug import Screens, screen_details

PAN_PX = 2
GREEN, PALE = (80, 130, 50), (115, 130, 105)
GRAPHICS = {
    "bug": ("ROM 1-0 JUV", (12, 22)),
    "goal": ("ROM 2-0 JUV", (12, 22)),
    "other_bug": ("AJA 0:0 PSV", (170, 36)),
    "logo": ("TV7", (280, 20)),
    "caption": ("10 A. PLAYER", (110, 170)),
}
LIVE, REPLAY, UNKNOWN = "live", "replay", "unknown"


def verdicts(*shots):
    """Each camera shot is its seconds and some words: its graphics, and `close`, `wipe`, `still` or `pale`."""
    rng, thumbnails, signatures, rows = np.random.default_rng(0), [], [], []
    for number, (seconds, words) in enumerate(shots):
        words, frames = words.split(), round(seconds * FPS)
        scenery = cv2.resize(rng.integers(40, 170, (30, 160), np.uint8), (960, 180))
        pan = 0 if "still" in words else PAN_PX
        for frame in range(frames):
            picture = scenery[:, frame * pan % 640 :][:, :320].copy()
            for word in GRAPHICS.keys() & words:
                text, (x, y) = GRAPHICS[word]
                cv2.rectangle(picture, (x - 2, y - 11), (x + 8 * len(text), y + 3), 20, -1)
                cv2.putText(picture, text, (x, y), 0, 0.4, 255, 1)
            thumbnails.append(picture)
            signatures.append(np.arange(120) * 2 if "wipe" in words else rng.integers(0, 255, 120))
            rows.append((number, not {"close", "wipe"} & set(words), pan / 320, frame == 0))
    camera_shot, is_wide, pans, is_cut = map(np.array, zip(*rows, strict=True))
    grass_rgb = np.array([PALE if "pale" in words else GREEN for _, words in shots], np.float32)[camera_shot]
    screens = Screens(*screen_details(thumbnails, is_cut).values(), pans)
    replay = find_replays(is_wide, camera_shot, screens, np.array(signatures, np.uint8), grass_rgb)
    at_the_ends = [replay[camera_shot == number][-1] for number in np.unique(camera_shot[is_wide])]
    return [{0: LIVE, 1: REPLAY}.get(value, UNKNOWN) for value in at_the_ends]


def test_a_highlight_with_one_live_shot_and_longer_replays():
    found = verdicts((8, "bug logo"), (3, "close bug logo"), (10, "logo"), (8, "logo"))
    assert found == [LIVE, REPLAY, REPLAY]


def test_a_match_in_which_the_score_changes():
    first, second = ([(40, f"{bug} logo"), (4, "close logo"), (8, "logo")] for bug in ("bug", "goal"))
    assert verdicts(*first, *second, (30, "goal logo")) == [LIVE, REPLAY, LIVE, REPLAY, LIVE]


@pytest.mark.parametrize(
    "shots",
    [
        pytest.param([(6, ""), (3, "close"), (20, "bug")], id="before the bug first comes"),
        pytest.param([(20, "bug"), (10, ""), (20, "bug")], id="clips joined with hard cuts"),
        pytest.param([(20, "bug"), (3, "close"), (10, "other_bug")], id="another broadcaster"),
        pytest.param([(20, "bug"), (3, "close"), (10, "pale")], id="ends on another pitch"),
        pytest.param([(30, "bug"), (3, "close"), (40, ""), (20, "bug")], id="longer than any replay"),
        pytest.param([(40, "bug"), *[(3, "close"), (20, "")] * 3], id="the bug is gone for good"),
        pytest.param([(8, "caption"), (3, "close"), (10, "")], id="a caption goes"),
        pytest.param([(20, "bug logo"), (3, "close"), (10, "bug")], id="the logo goes and the bug stays"),
        pytest.param([(20, "still"), (3, "close"), (10, "still")], id="a fixed camera's scenery"),
        pytest.param([(15, "bug"), (0.6, "wipe")] * 7, id="wipes between live scenes"),
        pytest.param([(50, ""), (0.6, "wipe"), (8, ""), (0.6, "wipe"), (50, "")], id="a wipe seen only twice"),
    ],
)
def test_weak_evidence_leaves_live_play_unknown(shots):
    assert set(verdicts(*shots)) == {UNKNOWN}


@pytest.mark.parametrize("graphics", ["", "bug"])
def test_wipes_in_pairs_mark_replays_with_no_bug_or_one_that_stays(graphics):
    passage = [(50, graphics), (0.6, "wipe"), (8, graphics), (0.6, "wipe")]
    assert verdicts(*passage * 2) == [UNKNOWN, REPLAY] * 2


def test_a_missed_wipe_does_not_turn_live_play_into_a_replay():
    passage = [(50, ""), (0.6, "wipe"), (8, ""), (0.6, "wipe")]
    found = verdicts(*passage * 5, (50, ""), (8, ""), (0.6, "wipe"), (20, ""), (0.6, "wipe"), (8, ""), (0.6, "wipe"))
    assert found == [UNKNOWN, REPLAY] * 5 + [UNKNOWN] * 4
