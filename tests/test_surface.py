"""The playing surface and the camera shots, on small drawn pictures."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from throughball.features.geometry.camera import STILL
from throughball.features.geometry.detections import NOTHING, Detections
from throughball.features.video.as_on_grass import as_on_grass
from throughball.features.video.frames import FrameSummary, frames_table, joined, summary_arrays
from throughball.features.video.one_decode import Frame
from throughball.features.video.picture import Pyramid
from throughball.features.video.pitch_view import pitch_view
from throughball.settings import Settings
from throughball.steps.analyses.detections import ANALYSIS

GRASS, GREY = (78, 128, 52), (128, 130, 126)
SURFACES = {
    "grass": GRASS,
    "pale turf": GREY,
    "dusk": (35, 50, 62),
    "snow": (225, 230, 240),
    "hall": (40, 90, 190),
    "clay": (170, 95, 60),
}
HORIZON = 0.3


def wide(surface, behind=None):
    """Ten players on a surface, below a crowd, or below trees of the colour `behind` and a sky."""
    rng = np.random.default_rng(0)
    picture = np.full((90, 160, 3), surface, np.uint8)
    picture[:27] = rng.integers(0, 255, (27, 160, 3))
    if behind:
        picture[:27] = cv2.resize(rng.uniform(0.2, 1.5, (14, 80)), (160, 27), interpolation=0)[..., None] * behind
        picture[:8] = (200, 220, 250)
    for number in range(10):
        picture[40 + 4 * number :, 15 + 14 * number :][:5, :2] = (250, 20, 240) if number % 2 else (5, 0, 5)
    return picture


def close_up(shift=0):
    picture = np.full((90, 160, 3), GRASS, np.uint8)
    picture[10:, 50 + shift : 90 + shift] = (200, 35, 45)
    return picture


def frames_of(*takes, batch=300):
    """Each take is its pictures, and whether the camera can be followed through them."""
    summaries = [
        FrameSummary.of(
            0.0,
            Pyramid(picture, cv2.resize(picture[..., 1], (320, 180)), picture),
            STILL if (is_followed and index) or not number + index else None,
            pitch_view(picture),
        )
        for number, (pictures, is_followed) in enumerate(takes)
        for index, picture in enumerate(pictures)
    ]
    found = joined([summary_arrays(summaries[start : start + batch]) for start in range(0, len(summaries), batch)])
    decoder = SimpleNamespace(size=(1280, 720), duration_s=len(summaries) / 5, player_offset_s=0.0)
    return frames_table("a", found, decoder, wide_only=True).to_pandas()


@pytest.mark.parametrize("surface", SURFACES)
def test_any_surface_is_a_pitch_with_its_far_edge_in_place(surface):
    frames = frames_of(([wide(SURFACES[surface])] * 12, True))
    assert set(frames.view) == {"wide"}
    assert frames.grass_top[0] == pytest.approx(HORIZON, abs=0.04)


def test_trees_are_not_grass():
    view = pitch_view(wide(GRASS, behind=GRASS))
    assert view.name == "wide"
    assert view.grass_top == pytest.approx(HORIZON, abs=0.05)


def test_a_grey_picture_is_the_pitch_only_in_a_video_that_is_played_on_grey():
    brief = ([wide(GREY)] * 6, True)
    assert frames_of(([wide(GRASS)] * 60, True), brief).view.iloc[-1] == "off_pitch"
    assert frames_of(([wide(GREY)] * 60, True), brief).view.iloc[-1] == "wide"
    assert frames_of(brief, ([wide(GREY)] * 60, True), batch=6).view.iloc[0] == "wide"


def test_a_plain_wall_is_no_pitch():
    assert set(frames_of(([np.full((90, 160, 3), GREY, np.uint8)] * 60, True)).view) == {"off_pitch"}


def test_a_panoramas_thin_strip_of_pitch_is_a_wide_view():
    picture = np.random.default_rng(0).integers(0, 255, (90, 320, 3), np.uint8)
    picture[40:56] = GRASS
    picture[46:49, 20:300:25] = 255
    assert set(frames_of(([picture] * 50, True)).view) == {"wide"}


def test_a_close_up_that_cannot_be_followed_is_one_camera_shot():
    play, empty_grass = ([wide(GRASS)] * 10, True), np.full((90, 160, 3), GRASS, np.uint8)
    empty_grass[:, :12] = (200, 35, 45)  # the player has all but left the picture, which alone would pass for wide
    frames = frames_of(play, ([*map(close_up, range(8)), empty_grass, close_up()], False), play)
    assert frames.camera_shot.tolist() == [0] * 10 + [1] * 10 + [2] * 10
    assert frames.view.tolist() == ["wide"] * 10 + ["close_up"] * 10 + ["wide"] * 10


def test_a_cut_between_two_wide_views_of_one_pitch_is_a_cut():
    play = [wide(GRASS)] * 10, True
    assert frames_of(play, play).camera_shot.tolist() == [0] * 10 + [1] * 10


@pytest.mark.parametrize(("surface", "ball"), [("hall", (250, 250, 250)), ("snow", (200, 70, 10))])
def test_the_detector_is_shown_a_light_ball_on_green(surface, ball):
    small = wide(SURFACES[surface])
    if surface == "hall":
        small[small[..., 0] == 5] = 255  # one team is in white, so these are no silhouettes
    picture = cv2.circle(cv2.resize(small, (1280, 720), interpolation=0), (320, 640), 5, ball, -1)
    pyramid = Pyramid.of(picture)
    shown = cv2.resize(as_on_grass(picture, pyramid, pitch_view(pyramid.eighth)), (1280, 720))
    assert shown[640, 360].tolist() == pytest.approx(GRASS, abs=10)
    assert shown[640, 320].mean() > 190


@pytest.mark.parametrize(("enlargement", "searched"), [(0.7, 1280), (2, 1280), (3, 960)])
def test_a_tiny_video_is_searched_smaller_and_its_boxes_keep_their_places(enlargement, searched, monkeypatch):
    def find_the_centre(picture):
        widths.append(picture.shape[1])
        return Detections(np.array([[picture.shape[1] / 2, len(picture) / 2, 8, 8, 1]], np.float32), NOTHING.players)

    widths, picture = [], cv2.resize(wide(GRASS), (1280, 720))
    monkeypatch.setattr("throughball.models.detector.interface.load_detector", lambda _: find_the_centre)
    pyramid = Pyramid.of(picture)
    found = ANALYSIS.load(Settings())(Frame(0, picture, pyramid, pitch_view(pyramid.eighth), STILL, enlargement))
    assert widths == [searched]
    assert found["box"][0, :2].tolist() == pytest.approx([640, 360])


def test_grass_is_shown_as_it_is():
    picture = cv2.resize(wide(GRASS), (1280, 720))
    pyramid = Pyramid.of(picture)
    assert as_on_grass(picture, pyramid, pitch_view(pyramid.eighth)) is picture
