import numpy as np
import pytest

from throughball.features.quality import Quality
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.track_schemas import BALL_TRACK


def quality(frames):
    """A letter for each frame: a sure ball, a faint one, none, a replay with none, or a close-up."""
    letters = np.array(list(frames))
    scores = np.select([letters == "s", letters == "f"], [0.9, 0.1], np.nan)
    return Quality.of(
        FRAMES.build(view=np.where(letters == "c", "close_up", "wide"), is_replay=letters == "r"),
        BALL_TRACK.build(state=np.where(np.isnan(scores), "lost", "seen"), confidence=scores),
    )


@pytest.mark.parametrize(
    ("frames", "unread_share", "name"),
    [
        ("ss-ssfss-s", 0, "ok"),
        ("ssssssrrrr", 0, "ok"),
        ("sffffsffss", 0.6, "much_unread"),
        ("s--------s", 0.8, "ball_rarely_seen"),
        ("sscccccccc", 0, "little_wide_view"),
        ("cccccccccc", np.nan, "little_wide_view"),
    ],
)
def test_unread_play_is_counted_and_flagged(frames, unread_share, name):
    found = quality(frames)
    assert (found.unread_share, found.name) == (pytest.approx(unread_share, nan_ok=True), name)
    assert bool(found.warning) == (name != "ok")


def test_a_row_from_before_the_share_was_stored_keeps_its_quality():
    assert Quality.of_row({"wide_share": 0.9, "ball_seen_share": 0.8, "unread_share": None}).name == "ok"
