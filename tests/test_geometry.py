import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from throughball.features.geometry.ball_track import BallTrack, track_ball
from throughball.features.geometry.camera import CameraPath
from throughball.features.geometry.kit_table import fit_kits, kits_table, stored_kits
from throughball.features.geometry.object_positions import object_position_vectors
from throughball.features.geometry.scene import NOWHERE, Scene
from throughball.features.geometry.trajectory import (
    as_matrix,
    feature_names,
    kit_swap_signs,
    mirror_signs,
    trajectory_features,
)
from throughball.features.video.camera_motion import estimate_motion
from throughball.features.video.picture import Pyramid
from throughball.tables.frame_schemas import DETECTIONS, FRAMES

SIZE = 1280 + 720j


def scene_of(balls, players=None, pan=0j, zoom=1.0):
    """`balls` has a list of (place, score) for each frame; `players` a list of box centres. Players are 50 px tall."""
    frames = len(balls)
    places, scores = np.full((frames, 8), NOWHERE), np.full((frames, 8), np.nan)
    feet = np.full((frames, 10), NOWHERE)
    for t in range(frames):
        for slot, (place, score) in enumerate(balls[t]):
            places[t, slot], scores[t, slot] = place, score
        if players:
            feet[t, : len(players[t])] = np.array(players[t]) + 25j
    camera = CameraPath.from_steps(np.ones(frames, complex), np.r_[0, np.full(frames - 1, pan * zoom)])
    heights = np.where(np.isfinite(feet), 50.0 * zoom, np.nan)
    return Scene(SIZE * zoom, camera, places * zoom, scores, feet * zoom, heights, heights * 0, np.zeros((frames, 9)))


def opv(balls, players):
    return object_position_vectors(scene_of([balls], [players])).reshape(6, 4)


def test_opv_has_the_ball_then_the_five_closest_players():
    ball = 1152 + 324j  # the paper's example: (0.8, -0.1)
    vector = opv([(100 + 100j, 0.3), (ball, 0.9)], [ball - 64 * n for n in (6, 2, 7, 1, 4, 3, 5)])
    expected = [[0, 1, 0.8, -0.1]] + [[1, 1, 0.8 - 0.1 * n, -0.1] for n in range(1, 6)]
    assert vector == pytest.approx(np.array(expected), abs=1e-6)


def test_opv_without_a_ball_takes_the_players_closest_to_the_centre():
    vector = opv([(10 + 10j, 0.1)], [0j, 576 + 504j])
    assert vector == pytest.approx(np.array([[0, 0, 0, 0], [1, 1, -0.1, 0.4], [1, 1, -1, -1], *[[1, 0, 2, 2]] * 3]))


def test_opv_of_an_empty_frame_is_all_flags():
    assert opv([], []).tolist() == [[0, 0, 0, 0], *[[1, 0, 2, 2]] * 5]


def test_a_gap_is_filled_and_marked():
    path = 100 + 300j + 40 * np.arange(20)
    track = track_ball(scene_of([[] if 8 <= t < 12 else [(place, 0.8)] for t, place in enumerate(path)]))
    assert track.places == pytest.approx(path)
    assert np.flatnonzero(~track.seen).tolist() == [8, 9, 10, 11]


@pytest.mark.parametrize("distractor", [lambda t: 900 + 500j - 15 * t, lambda t: 60 + 40j], ids=["spot", "overlay"])
def test_a_still_thing_does_not_steal_the_track_from_a_weaker_ball(distractor):
    path = 200 + 300j + 25 * np.arange(30)
    track = track_ball(scene_of([[(distractor(t), 0.9), (path[t], 0.5)] for t in range(30)], pan=-15))
    assert track.places == pytest.approx(path)


def free_kick(stays):
    """A ball waits at one spot for 20 frames, and a player runs up to it. Then one is seen flying off."""
    spot, frames = 400 + 400j, range(32)
    waiting = [[(spot, 0.8)] * (t < 19 or stays) for t in frames]
    flying = [[(spot + 90 * (t - 20), 0.8)] * (21 < t < 29) for t in frames]
    taker = spot - 25j - np.clip(20 * (20 - np.array(frames)), 10, 150)
    return scene_of([a + b for a, b in zip(waiting, flying, strict=True)], [[place, 900 + 100j] for place in taker])


def test_a_ball_that_waits_for_a_free_kick_is_tracked_and_a_spot_that_stays_is_not():
    assert track_ball(free_kick(stays=False)).places[:19] == pytest.approx(400 + 400j)
    assert not track_ball(free_kick(stays=True)).seen[:15].any()


def features_of(scene, lateness=0.0):
    return as_matrix(trajectory_features(scene, track_ball(scene), lateness), feature_names())


def random_scene(seed, frames, zoom=1.0):
    rng = np.random.default_rng(seed)

    def places(most):
        return list(rng.random((rng.integers(most), 2)) @ [1280, 720j])

    balls = [[(place, rng.uniform(0.02, 1)) for place in places(4)] for _ in range(frames)]
    return scene_of(balls, [places(8) for _ in range(frames)], rng.normal(0, 20), zoom)


@given(st.integers(0, 10**6), st.integers(1, 30))
def test_a_seen_ball_is_always_a_candidate_and_features_are_finite(seed, frames):
    scene = random_scene(seed, frames)
    track = track_ball(scene)
    assert (np.abs(scene.balls - track.places[:, None]) < 1e-6).any(axis=1)[track.seen].all()
    features = as_matrix(trajectory_features(scene, track), feature_names())
    assert len(features) == frames
    assert np.isfinite(features).all()


@given(st.integers(0, 10**6))
def test_features_do_not_depend_on_resolution(seed):
    small, large = random_scene(seed, 15, 0.5), random_scene(seed, 15, 2.0)
    assert np.allclose(*(features_of(scene) for scene in (small, large)), atol=1e-4)


def crowded_play(seed, frames=40):
    """A scene with kits, a stand and a pan, and a track through it that has gaps."""
    rng = np.random.RandomState(seed)  # its stream never changes

    def walk(count, step_px):
        start = rng.rand(count, 2) * [900, 400] + 200
        return (start + rng.normal(0, step_px, (frames, count, 2)).cumsum(axis=0)) @ [1, 1j]

    feet = np.where(rng.rand(frames, 12) < 0.8, walk(12, 8), NOWHERE)
    heights, sides = np.where(np.isfinite(feet), 30 + feet.imag / 15, np.nan), rng.uniform(-0.6, 0.6, feet.shape)
    camera = CameraPath.from_steps(np.ones(frames, complex), rng.normal(0, 6, (frames, 2)) @ [1, 1j])
    ball = np.where(np.arange(frames) % 17 < 14, walk(1, 25)[:, 0], NOWHERE)
    scores = np.where(np.isfinite(ball) & (rng.rand(frames) < 0.8), rng.rand(frames), np.nan)
    scene = Scene(SIZE, camera, ball[:, None], scores[:, None], feet, heights, sides, rng.rand(frames, 9) * 0.3)
    return scene, BallTrack(ball, scores)


@given(st.integers(0, 10**6))
def test_a_features_name_says_what_a_mirror_and_swapped_kits_do_to_it(seed):
    def mirror(places):
        return SIZE.real - places.conj()

    (scene, track), names = crowded_play(seed), feature_names()
    camera = CameraPath(scene.camera.scale, -scene.camera.shift.conj())
    mirrored = replace(scene, camera=camera, feet=mirror(scene.feet), grass_top=scene.grass_top[:, ::-1])
    plain = as_matrix(trajectory_features(scene, track), names)
    turned = as_matrix(trajectory_features(mirrored, replace(track, places=mirror(track.places))), names)
    swapped = as_matrix(trajectory_features(replace(scene, sides=-scene.sides), track), names)
    assert np.median(np.abs(turned - plain * mirror_signs(names)), axis=0).max() < 1e-3
    assert swapped == pytest.approx(plain * kit_swap_signs(names))


def test_no_feature_is_dropped_or_changes_its_meaning():
    """Users' models read features by name. Add a line for a new feature, and never change one."""
    known = json.loads((Path(__file__).parent / "feature_sums.json").read_text())
    features = trajectory_features(*crowded_play(0))
    sums = {name: float(values @ np.linspace(1, 2, len(values))) for name, values in features.items()}
    assert sums == pytest.approx(known, abs=1e-4)


def test_the_stored_kits_are_the_fitted_ones_and_none_are_guessed():
    frames = FRAMES.build(video="a", frame=np.arange(20), camera_shot=np.arange(20) // 10, view="wide")
    colours = np.tile([0xC81E1E, 0xF0F0F0], 100)
    players = partial(DETECTIONS.build, frame=np.arange(200) // 10, kind="player", height_px=50, shorts_rgb=0x202020)
    kits = fit_kits(frames, players(shirt_rgb=colours))
    rows = kits_table(frames, kits)
    assert rows["kit"].to_pylist() == ["red", "white"] * 2
    assert rows["shirt_rgb"].to_pylist() == colours[:4].tolist()
    np.testing.assert_equal(*([vars(own) for own in each.values()] for each in (stored_kits(rows), kits)))
    assert stored_kits(kits_table(frames, fit_kits(frames, players(shirt_rgb=0xC81E1E)))) == {}


def texture(seed):
    return cv2.resize(np.random.default_rng(seed).integers(0, 255, (30, 50, 3), np.uint8), (1280, 720))


def test_pan_and_zoom_are_measured_past_a_score_bug():
    before = texture(0)
    after = cv2.warpAffine(
        before, np.array([[1.02, 0, -45], [0, 1.02, 6.0]]), (1280, 720), borderMode=cv2.BORDER_REFLECT
    )
    before[30:90, 40:400] = after[30:90, 40:400] = texture(1)[:60, :360]
    motion = estimate_motion(thumbnail(before), thumbnail(after))
    assert motion.scale == pytest.approx(1.02, abs=0.003)
    assert motion.shift == pytest.approx(-45 + 6j, abs=1.5)


def test_another_picture_is_a_cut_and_a_blank_one_is_not():
    blank = thumbnail(np.zeros((720, 1280, 3), np.uint8))
    assert estimate_motion(thumbnail(texture(0)), thumbnail(texture(1))) is None
    assert estimate_motion(blank, blank) == (1, 0)


def test_unevenly_spaced_pictures_do_not_look_like_touches():
    lateness = np.r_[0, np.tile([0.4, 0.0, 0.1], 6), 0]
    even, uneven = (scene_of([[(100 + 300j + 40 * t, 0.9)] for t in np.arange(20) + late]) for late in (0, lateness))
    motion = [name.startswith(("arriving", "leaving", "acceleration", "speed")) for name in feature_names()]
    assert features_of(uneven, lateness)[:-2, motion] == pytest.approx(features_of(even)[:-2, motion], abs=1e-4)


def thumbnail(picture):
    return Pyramid.of(picture).grey
