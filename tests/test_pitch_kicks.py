"""Places in metres for kicks, the direction of attack, and the comparison with a provider's places."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pitch_views import GANTRY, cameras_at, frames_through, pixels_of, sightings_through

from throughball.features.pitch.attack_direction import attack_directions, first_kit_leans_right
from throughball.features.pitch.ball_flight import GRAVITY_M_S2, end_of_kick
from throughball.features.pitch.kick_places import with_places
from throughball.features.pitch.markings import Pitch
from throughball.features.pitch.pitch_tables import cameras_table, markings_table
from throughball.features.pitch.provider_check import provider_gap_m
from throughball.tables.frame_schemas import DETECTIONS
from throughball.tables.pitch_schemas import ATTACK_DIRECTIONS
from throughball.tables.track_schemas import BALL_TRACK


def shadows_of(places, heights_m):
    """Where a homography puts a ball that is above the ground."""
    lens = np.array(GANTRY)
    return lens[:2] + (places - lens[:2]) * lens[2] / (lens[2] - heights_m[:, None])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.floats(0, 6.3), st.floats(10, 20), st.sampled_from([0.0, 7.5, 9.0]))
def test_a_kick_ends_under_the_ball_whether_it_rolls_or_flies(heading, speed, rise):
    times_s, start = np.arange(1, 7) / 5, np.array([10.0, 5.0])
    places = start + np.outer(times_s * speed * (1 if rise else 1 - times_s / 5), [np.cos(heading), np.sin(heading)])
    heights_m = np.maximum(rise * times_s - GRAVITY_M_S2 * times_s**2 / 2, 0)
    seen = shadows_of(places, heights_m) + np.random.default_rng(0).normal(0, 0.05, places.shape)
    end = end_of_kick(start, times_s, seen, np.tile(GANTRY, (6, 1)), end_s=1.2)
    assert np.linalg.norm(end - places[-1]) < (2.5 if rise else 0.3)  # one camera hardly tells high from far
    assert not rise or np.linalg.norm(seen[-1] - places[-1]) > 5


def test_sightings_that_fit_no_path_give_no_end():
    seen = np.array([[0, 0], [9, 3], [2, -8], [14, 9.0]])
    assert np.isnan(end_of_kick(np.zeros(2), np.arange(1, 5) / 5, seen, np.tile(GANTRY, (4, 1)), 0.8)).all()


def test_touches_are_placed_at_the_feet_and_what_was_not_seen_has_no_place():
    true_cameras = cameras_at([(30, 0)] * 20)
    frames = frames_through(true_cameras, cuts=[15])
    markings = markings_table(frames, np.arange(20), sightings_through(true_cameras))
    cameras = cameras_table(frames, markings, DETECTIONS.empty(), Pitch())
    track = BALL_TRACK.build(camera_shot=frames["camera_shot"], state="lost")
    passer, receiver = pixels_of(true_cameras[0], [(25, -5), (38, 9)])
    at_his_head = pixels_of(true_cameras[0], [(25, -5)], height_m=2)[0]
    kicks = pd.DataFrame(
        {
            "start_s": 1.0,
            "end_s": [2.0, 3.4, np.nan],
            "is_replay": [False, None, True],
            "team_kit": "red",
            "kind": "pass",
        }
    )
    for name, pixel in (("start", at_his_head), ("passer", passer), ("receiver", receiver)):
        kicks[f"{name}_x_px"], kicks[f"{name}_y_px"] = pixel.real, pixel.imag
    directions = ATTACK_DIRECTIONS.build(kit="red", start_s=0.0, end_s=4.0, attacks_right=True)
    placed = with_places(kicks, cameras, track, directions)
    expected = [[25, -5, 38, 9], [25, -5, np.nan, np.nan], [25, -5, np.nan, np.nan]]
    np.testing.assert_allclose(placed[["start_x_m", "start_y_m", "end_x_m", "end_y_m"]], expected, atol=0.2)
    assert placed.attacks_right.tolist() == [True, True, pd.NA]
    shots = with_places(kicks.assign(kind="shot", team_kit=None), cameras, track, directions)
    assert shots.end_x_m.isna().all()
    assert shots.attacks_right.tolist() == [True, True, pd.NA]
    assert with_places(kicks[:0], cameras, track, directions).empty


def test_the_team_that_stands_further_left_attacks_to_the_right():
    x_m = np.array([[0, 5, 10, 6, 11, 16], [6, 11, 16, 0, 5, 10], [0, 5, np.nan, 6, 11, 16]])
    np.testing.assert_equal(first_kit_leans_right(x_m, np.tile([1, 1, 1, -1, -1, -1], (3, 1))), [1, -1, np.nan])


def test_a_change_of_ends_is_found_and_a_corner_kick_is_not_taken_for_one():
    truth = np.repeat([1, -1], 1500)
    leans = truth * 0.7
    leans[400:550] *= -1
    np.testing.assert_equal(attack_directions(leans), truth)


def test_a_known_period_may_change_ends_on_little_evidence_but_none_is_guessed():
    leans = np.repeat([1, -1, np.nan], [500, 30, 30])
    np.testing.assert_equal(attack_directions(leans, period_starts=[500, 530]), leans)


@pytest.mark.parametrize(("attacks_right", "gap_m"), [(False, 0), (True, 2 * np.hypot(21, 17))])
def test_a_providers_places_are_turned_to_the_teams_direction(attacks_right, gap_m):
    ids = {"match_id": ["1"] * 5, "event_id": list("abcde")}
    events = pa.table(ids | {"x_pct": [70.0] * 5, "y_pct": [25.0] * 5})
    passes = pa.table(ids | {"start_x_m": [-21.0] * 5, "start_y_m": [-17.0] * 5, "attacks_right": [attacks_right] * 5})
    assert provider_gap_m(passes, events, Pitch()) == pytest.approx(gap_m, abs=1e-6)
    assert provider_gap_m(passes[:2], events, Pitch()) is None
