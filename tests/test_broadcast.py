"""Views and kits, on rendered play."""

import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from throughball.demo.match import TEAMS
from throughball.demo.render import Stadium, draw_player, render, write_video
from throughball.features.geometry.kits import Kits, as_points
from throughball.features.video.camera_motion import dissolves, estimate_motion
from throughball.features.video.picture import Pyramid
from throughball.features.video.pitch_view import pitch_view


@pytest.fixture(scope="module")
def pictures(play):
    return list(render(play, Stadium()))[::2]


def close_up():
    picture = np.full((720, 1280, 3), (78, 128, 52), np.uint8)
    draw_player(picture, 640 + 900j, 850, 0, (200, 35, 45))
    return picture


def crowd(seed=0):
    return cv2.resize(np.random.default_rng(seed).integers(0, 255, (45, 80, 3), np.uint8), (1280, 720))


def test_views_are_told_apart_and_a_burnt_out_patch_is_still_wide(pictures):
    sunny = pictures[0].copy()
    sunny[300:600, 100:400] = 255
    views = [pitch_view(Pyramid.of(p).eighth).name for p in (pictures[0], sunny, close_up(), crowd(), crowd() * 0)]
    assert views == ["wide", "wide", "close_up", "off_pitch", "off_pitch"]


def test_a_dissolve_is_found_and_plain_play_has_none(pictures):
    def found(frames):
        small = [Pyramid.of(picture).grey for picture in frames]
        return dissolves(small, [None, *map(estimate_motion, small, small[1:])])

    other = [np.ascontiguousarray(picture[::-1]) for picture in pictures[20:]]
    mixed = [
        cv2.addWeighted(a, 1 - s, b, s, 0)
        for a, b, s in zip(pictures, other, np.clip(np.arange(-7, 13) / 6, 0, 1), strict=False)
    ]
    assert found(mixed)[9:12].all()
    assert not found(mixed)[[5, 15]].any()
    assert not found(pictures).any()


def test_close_ups_and_crowds_give_no_passes_and_the_video_is_flagged(pictures, cli, tmp_path):
    (tmp_path / "videos").mkdir()
    write_video(tmp_path / "videos/show.mp4", [*pictures[:3], *[close_up()] * 6, *[crowd()] * 6], 5)
    status, printed = cli("run", tmp_path)
    assert status == 0
    assert "only 20% is a wide view" in printed
    assert (
        pd.read_parquet(tmp_path / "output/frames").view.tolist() == ["wide"] * 3 + ["close_up"] * 6 + ["off_pitch"] * 6
    )
    assert pd.read_parquet(tmp_path / "output/passes").empty
    assert pd.read_parquet(tmp_path / "output/videos").quality.tolist() == ["little_wide_view"]
    assert "only 20% is a wide view" in (tmp_path / "output/reports/index.html").read_text()


@given(st.integers(0, 1000))
def test_two_kits_are_found_among_officials_and_named(seed):
    rng = np.random.default_rng(seed)
    who = rng.choice(4, 300, p=[0.48, 0.36, 0.1, 0.06])
    rgb = np.array([(200, 35, 45), (230, 230, 230), (240, 230, 20), (20, 20, 20)])[who, None] + rng.normal(
        0, 8, (300, 2, 3)
    )
    points = as_points((rgb.clip(0, 255).astype(np.int32) @ [1 << 16, 1 << 8, 1]).astype(np.int32))
    kits = Kits.fit(points)
    assert kits.names == ("red", "white")
    assert np.round([kits.sides(points)[who == n].mean() for n in range(4)]).tolist() == [1, -1, 0, 0]


def test_a_pass_gets_its_kit_outcome_and_players_and_the_settings_name_its_team(play, season, cli):
    (season / "throughball.toml").write_text(
        "[videos.007]\nkits = { Red = 'Roma', blue = 'Inter' }\nin_play_s = [[3, 8]]\n"
    )
    assert cli("run", season)[0] == 0
    passes = pd.read_parquet(season / "output/passes")
    touches = [min(play.touches, key=lambda touch: abs(touch.time_s - start_s)) for start_s in passes.start_s]
    assert passes.team.tolist() == [("Roma", "Inter")[TEAMS[touch.player]] for touch in touches]
    assert passes.completed.notna().any()
    assert np.hypot(passes.passer_x_px - passes.start_x_px, passes.passer_y_px - passes.start_y_px).max() < 60
    assert passes.in_play.tolist() == (passes.start_s >= 3).tolist()
    exported = pd.read_csv(season / "output/exports/csv/007.csv")
    assert (
        0 < len(exported) == passes.in_play.sum() == pd.read_parquet(season / "output/videos").passes[0] < len(passes)
    )
