import numpy as np
import pytest

from throughball.features.geometry.kits import Kits, as_points

GRASS, WHITE, BLACK = np.array([(85, 125, 55), (235, 235, 235), (25, 25, 25)])
RED, BLUE, YELLOW = np.array([(195, 35, 40), (40, 60, 150), (225, 215, 50)])


def wearing(count, colour, other=None, most=0.0):
    """Samples of a kit, with up to `most` of another colour mixed in."""
    rng = np.random.default_rng(count)
    mixed = colour + rng.uniform(0, most, (count, 1)) * (0 if other is None else other - colour)
    rgb = (mixed[:, None] + rng.normal(0, 4, (count, 2, 3))).clip(0, 255).astype(np.int32)
    return as_points((rgb @ [1 << 16, 1 << 8, 1]).astype(np.int32))


@pytest.mark.parametrize(("colour", "name"), [(RED, "red"), (BLUE, "blue"), (YELLOW, "yellow"), (BLACK, "black")])
def test_a_small_shirt_that_is_mixed_with_grass_keeps_its_name(colour, name):
    small = [wearing(150, 0.65 * own + 0.35 * GRASS, GRASS, 0.35) for own in (colour, WHITE)]
    assert set(Kits.fit(np.vstack(small), height_px=22).names) == {name, "white"}


@pytest.mark.parametrize(("colour", "name"), [(BLACK, "black"), (BLUE, "blue"), (RED, "red")])
def test_stripes_are_named_for_the_colour_that_is_not_white(colour, name):
    striped = wearing(150, colour, WHITE, 0.8)
    assert set(Kits.fit(np.vstack([striped, wearing(140, YELLOW)])).names) == {name, "yellow"}


def test_two_alike_kits_are_not_taken_for_one_team_against_the_officials():
    teams = [wearing(150, np.array([150, 110, 115])), wearing(140, np.array([100, 65, 100]))]
    kits = Kits.fit(np.vstack([*teams, wearing(40, YELLOW)]))
    assert [round(kits.sides(team).mean()) for team in teams] == [-1, 1]


def test_two_kits_of_one_hue_are_told_apart_and_one_kit_is_not_split():
    dark_blue, light_blue = (20, 9, -25, 10, 4, -11), (34, 5, -25, 22, 2, -4)

    def players(kit, count):
        return np.random.default_rng(count).normal(kit, (3, 3, 6, 2, 2, 2), (count, 6))

    assert Kits.fit(np.vstack([players(dark_blue, 180), players(light_blue, 300)])).names == ("dark blue", "light blue")
    assert Kits.fit(players(light_blue, 300)) is None
