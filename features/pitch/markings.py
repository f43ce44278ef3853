"""The markings of a football pitch, in metres from the centre spot, as the Laws of the Game give them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CIRCLE_RADIUS_M = 9.15
PENALTY_SPOT_M = 11.0
PENALTY_AREA_DEPTH_M, PENALTY_AREA_HALF_WIDTH_M = 16.5, 20.16
GOAL_AREA_DEPTH_M, GOAL_AREA_HALF_WIDTH_M = 5.5, 9.16
GOAL_HALF_WIDTH_M, GOAL_HEIGHT_M = 3.66, 2.44
MARKINGS = (
    "touchline",
    "goal_line",
    "halfway_line",
    "centre_circle",
    "penalty_area_front",
    "penalty_area_side",
    "goal_area_front",
    "goal_area_side",
    "penalty_arc",
)
"""The kinds of marking. A kind stands for all its mirror images: both touchlines are `touchline`."""


class Marking(NamedTuple):
    """A marking and its mirror images. Each field is a number, or a NumPy or torch array of them for many markings.

    One of the first three fields is 1 and the others are 0. The marking lies where |x|, |y|, or the distance from
    (`centre_x`, 0) equals `at`, and is painted only where `x_from` ≤ |x| ≤ `x_to` and |y| ≤ `y_to`.
    """

    is_across: Any
    is_along: Any
    is_round: Any
    at: Any
    centre_x: Any
    x_from: Any
    x_to: Any
    y_to: Any

    def distance(self, x: Any, y: Any) -> tuple[Any, Any, Any]:
        """The signed distance of places from the marking, drawn on without end, and its gradient in x and y."""
        from_centre = abs(x) - self.centre_x
        radius = (from_centre**2 + y**2 + 1e-6) ** 0.5
        distance = self.is_across * abs(x) + self.is_along * abs(y) + self.is_round * radius - self.at
        curved = self.is_round / radius
        gradient_x = (self.is_across + curved * from_centre) * ((x >= 0) * 2.0 - 1)
        return distance, gradient_x, self.is_along * ((y >= 0) * 2.0 - 1) + curved * y

    def is_painted(self, x: Any, y: Any, slack_m: float) -> Any:
        """Whether places on the marking's line lie between its ends, or at most `slack_m` beyond them."""
        return (abs(x) >= self.x_from - slack_m) & (abs(x) <= self.x_to + slack_m) & (abs(y) <= self.y_to + slack_m)


@dataclass(frozen=True)
class Pitch:
    """A full-size pitch. Only its length and width vary; the areas and circles are the same everywhere."""

    length_m: float = 105.0
    width_m: float = 68.0

    @property
    def corner(self) -> Floats:
        """The far right corner, (x, y)."""
        return np.array([self.length_m / 2, self.width_m / 2])

    def markings(self) -> Floats:
        """A row of `Marking`'s fields for each of `MARKINGS`."""
        end, side = self.corner
        penalty_area, goal_area, spot = end - PENALTY_AREA_DEPTH_M, end - GOAL_AREA_DEPTH_M, end - PENALTY_SPOT_M

        def across(x: float, half_width: float) -> Marking:
            return Marking(1, 0, 0, x, 0, x, x, half_width)

        def along(y: float, x_from: float) -> Marking:
            return Marking(0, 1, 0, y, 0, x_from, end, y)

        return np.array(
            [
                along(side, 0),
                across(end, side),
                across(0, side),
                Marking(0, 0, 1, CIRCLE_RADIUS_M, 0, 0, CIRCLE_RADIUS_M, CIRCLE_RADIUS_M),
                across(penalty_area, PENALTY_AREA_HALF_WIDTH_M),
                along(PENALTY_AREA_HALF_WIDTH_M, penalty_area),
                across(goal_area, GOAL_AREA_HALF_WIDTH_M),
                along(GOAL_AREA_HALF_WIDTH_M, goal_area),
                Marking(0, 0, 1, CIRCLE_RADIUS_M, spot, spot - CIRCLE_RADIUS_M, penalty_area, CIRCLE_RADIUS_M),
            ]
        )

    def outlines(self, step_m: float = 0.5) -> list[Floats]:
        """Every painted line as a chain of places, (n, 2), about `step_m` apart. Lines are split at x = 0 and y = 0."""
        return [chain for chains in self.outlines_by_kind(step_m) for chain in chains]

    def outlines_by_kind(self, step_m: float) -> list[list[Floats]]:
        """The chains of `outlines`, in a list for each of `MARKINGS`."""
        chains = []
        for marking in (Marking(*row) for row in self.markings()):
            if marking.is_round:
                first_angle = np.arccos(np.clip((marking.x_to - marking.centre_x) / marking.at, -1, 1))
                last_angle = np.arccos(np.clip((marking.x_from - marking.centre_x) / marking.at, -1, 1))
                angles = np.linspace(first_angle, last_angle, int((last_angle - first_angle) * marking.at / step_m) + 2)
                chain = np.column_stack([marking.centre_x + marking.at * np.cos(angles), marking.at * np.sin(angles)])
            else:
                start = np.array([marking.x_from, marking.y_to * marking.is_along])
                end = np.array([marking.x_to, marking.y_to])
                chain = np.linspace(start, end, int(np.linalg.norm(end - start) / step_m) + 2)
            x_signs = (1, -1) if marking.x_to else (1,)
            chains.append([chain * (x_sign, y_sign) for x_sign in x_signs for y_sign in (1, -1)])
        return chains

    def contains(self, places: Floats, margin_m: float = 0.0) -> NDArray[np.bool_]:
        """Whether places, (..., 2), are on the pitch or within `margin_m` of it. NaN is not."""
        return np.asarray((np.abs(places) <= self.corner + margin_m).all(axis=-1))
