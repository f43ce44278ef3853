"""Calibration, from the sightings that a good network would make through known cameras."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pitch_views import ASPECT, boxes_of, cameras_at, frames_through, mean_error_m, pixels_of, sightings_through

from throughball.errors import InputError
from throughball.features.pitch import pinhole, shot_fit
from throughball.features.pitch.frame_fit import fit_alone
from throughball.features.pitch.landmarks import named_landmarks, read_landmarks
from throughball.features.pitch.markings import MARKINGS, Pitch
from throughball.features.pitch.pitch_tables import cameras_table, homographies, markings_table
from throughball.features.pitch.sightings import Sightings
from throughball.tables.frame_schemas import DETECTIONS
from throughball.tables.table import numbers

PAN = cameras_at(np.column_stack([np.linspace(-38, 30, 60), 8 * np.sin(np.arange(60) / 9)]))
FIXED = cameras_at([(30, 0)] * 40, place=(0, -50, 9), view_width_m=70)
CLICKED = ("right_far_corner", "right_near_penalty_area_corner", "right_far_penalty_area_corner", "right_near_post")


def calibrated(cameras, seen=None, frames=None, pitch=Pitch(), landmarks=None, detections=None):  # noqa: B008
    """The table `cameras`, and each frame's true error."""
    frames = frames_through(cameras) if frames is None else frames
    seen = sightings_through(cameras, pitch) if seen is None else seen
    keyframes = np.arange(0, len(cameras), 3)
    markings = markings_table(frames, keyframes, seen.take(keyframes))
    table = cameras_table(frames, markings, detections or DETECTIONS.empty(), pitch, landmarks)
    return table, mean_error_m(homographies(table) @ np.linalg.inv(pinhole.from_pixels(1280, 720)), cameras)


def landmarks_file(folder, camera, names=CLICKED, time_s=0):
    pixels = pixels_of(camera, [named_landmarks(Pitch())[name] for name in names])
    rows = [f"{time_s},{name},{at.real:.1f},{at.imag:.1f}" for name, at in zip(names, pixels, strict=True)]
    path = folder / "match.landmarks.csv"
    path.write_text("\n".join(["time_s,landmark,x_px,y_px", *rows]))
    return path


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.sampled_from([(0, -75, 20), (20, -48, 9), (-85, 4, 35)]),
    st.floats(25, 45),
    st.floats(-10, 10),
    st.floats(45, 70),
)
def test_a_view_of_the_penalty_area_is_fitted_from_the_side_and_from_the_end(place, x, y, view_width_m):
    camera = cameras_at([(x if place[0] >= 0 else -x, y)], place, view_width_m)
    fits = fit_alone(sightings_through(camera), Pitch(), ASPECT)
    assert fits.is_sound
    assert mean_error_m(pinhole.to_ground(fits.cameras), camera) < 0.4


def test_every_frame_of_a_pan_is_placed_within_its_stated_error():
    table, errors_m = calibrated(PAN)
    assert errors_m.max() < 0.2
    assert (errors_m < numbers(table, "error_m")).all()
    assert np.median(numbers(table, "camera_height_m")) == pytest.approx(19, abs=1)


def test_the_centre_circle_alone_is_enough_once_another_shot_has_shown_where_the_camera_stands():
    cameras = np.concatenate([PAN, cameras_at([(1, -5)] * 12, view_width_m=21)])
    seen = sightings_through(cameras)
    assert {MARKINGS[kind] for kind in seen.kinds[60] if kind >= 0} == {"halfway_line", "centre_circle"}
    errors_m = calibrated(cameras, seen, frames_through(cameras, cuts=[60]))[1]
    assert errors_m[60:].max() < 0.4


def test_an_arc_and_a_touchline_alone_could_be_in_three_places_and_give_no_camera():
    cameras = cameras_at([(-16, 14)] * 12, view_width_m=28)
    seen = sightings_through(cameras)
    assert {MARKINGS[kind] for kind in seen.kinds[seen.kinds >= 0]} == {"touchline", "centre_circle"}
    assert calibrated(cameras, seen)[0]["homography"].null_count == 12


def test_a_view_that_the_network_misreads_is_followed_from_one_that_it_knew():
    seen = sightings_through(PAN)
    seen.guesses[20:] += (40, 0)
    seen.kinds[20:][seen.kinds[20:] > 0] = 0
    assert calibrated(PAN, seen)[1].max() < 0.3


def test_a_short_gap_in_the_markings_is_bridged_and_a_long_one_is_not():
    seen = sightings_through(PAN)
    seen.kinds[10:20] = seen.kinds[31:] = -1
    errors_m = calibrated(PAN, seen)[1]
    assert errors_m[:34].max() < 0.5
    assert np.isnan(errors_m[47:]).all()


def test_each_shot_keeps_its_own_camera():
    cameras = np.concatenate([PAN, cameras_at([(40, 0)] * 15, place=(30, -55, 12))])
    table, errors_m = calibrated(cameras, frames=frames_through(cameras, cuts=[60]))
    assert errors_m.max() < 0.3
    assert numbers(table, "camera_x_m")[[0, -1]] == pytest.approx([1, 30], abs=2)


def test_a_flying_camera_is_followed():
    cameras = np.concatenate([cameras_at([(-30, 0)], (-95 + step, step / 3, 40 - step / 3), 75) for step in range(30)])
    assert calibrated(cameras)[1][:28].max() < 0.4  # up to the last keyframe


def test_a_long_shot_has_no_seams_between_its_windows(monkeypatch):
    monkeypatch.setattr(shot_fit, "_WINDOW_FRAMES", 16)
    assert calibrated(PAN)[1].max() < 0.2


def test_the_pitch_may_have_another_size():
    assert calibrated(PAN, pitch=Pitch(96, 62))[1].max() < 0.2


def test_markings_that_are_not_a_pitch_give_no_camera():
    seen = sightings_through(PAN)
    seen.points[..., 1] += 0.03 * np.sin(seen.points[..., 0] * 15)
    assert calibrated(PAN, seen)[0]["homography"].null_count == len(PAN)


@pytest.mark.parametrize("view", ["wide", "close_up"])
def test_close_ups_and_pictures_without_a_pitch_give_no_camera(view):
    seen = Sightings.empty(len(PAN)) if view == "wide" else None
    table = calibrated(PAN, seen, frames_through(PAN, view=view))[0]
    assert [table[name].null_count for name in ("homography", "error_m", "source")] == [len(PAN)] * 3


@pytest.mark.parametrize(("height_m", "placed"), [(1.4, 12), (1.8, 12), (3.0, 0)])
def test_a_small_pitch_is_given_away_by_its_players_who_seem_to_be_giants(height_m, placed):
    cameras = PAN[:12]
    detections = boxes_of(cameras, [(-35, 0), (-30, 8), (-25, -5)], height_m)
    assert 12 - calibrated(cameras, detections=detections)[0]["homography"].null_count == placed


def test_four_landmarks_place_a_fixed_camera_until_it_is_moved(tmp_path):
    cameras = np.concatenate([FIXED, cameras_at([(26, 0)] * 10, place=(0, -50, 9), view_width_m=70)])
    table, errors_m = calibrated(cameras, Sightings.empty(50), landmarks=landmarks_file(tmp_path, FIXED[0]))
    assert errors_m[:40].max() < 0.3
    assert table["source"].to_pylist() == ["landmarks"] * 40 + [None] * 10


def test_landmarks_are_carried_through_a_pan(tmp_path):
    cameras = cameras_at(np.column_stack([np.linspace(38, 28, 20), np.zeros(20)]), view_width_m=65)
    errors_m = calibrated(cameras, Sightings.empty(20), landmarks=landmarks_file(tmp_path, cameras[5], time_s=1))[1]
    assert errors_m.max() < 0.7


def test_landmarks_as_a_spreadsheet_saves_them_give_the_same_camera(tmp_path):
    path = landmarks_file(tmp_path, FIXED[0])
    clean = read_landmarks(path, Pitch(), (1280, 720), 40)[0].camera
    saved = path.read_text().replace(",", ";").replace(".", ",").replace("right_", "Right ").replace("\n", "\r\n\r\n")
    path.write_text(f"Our ground\n{saved}", encoding="utf-16")
    assert read_landmarks(path, Pitch(), (1280, 720), 40)[0].camera == pytest.approx(clean)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("right_near_post", "flagpole", "row 5: .*got 'flagpole'"),
        ("right_", "left_", "mirrored"),
        ("0,right_near_post", "1,right_near_post", "four or more"),
        ("right_near_post", "right_far_corner", "four or more"),
        ("0,right_far_corner", "99,right_far_corner", "row 2: .*end at 8 s"),
        ("right_near_post,", "right_near_post,9", "row 5: .*inside the video's 1280×720"),
        ("time_s", "# Throughball landmarks format 2\ntime_s", "newer Throughball"),
        ("x_px", "x", "expected a header"),
    ],
)
def test_a_faulty_landmarks_file_is_refused_with_the_cause(tmp_path, old, new, message):
    path = landmarks_file(tmp_path, FIXED[0])
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"match.landmarks.csv.*{message}"):
        read_landmarks(path, Pitch(), (1280, 720), 40)
