"""The detector's two networks: a cheap search of the whole frame, and a refiner for its best spots.

New detectors are trained with `ARCHITECTURE`. A trained one runs with the architecture that its own file holds.
"""

from dataclasses import dataclass

from throughball.features.video.picture import working_size
from throughball.models.networks.graph import INPUT, Graph, Weights
from throughball.models.networks.shapes import output_shapes

BALL_STRIDE = 4
PLAYER_STRIDE = 8
PATCH_PX = 48
PLAYER_UNIT_PX = 32.0
_MOST_CANDIDATES = 64
_MOST_PATCH_PX = 128


@dataclass(frozen=True)
class Architecture:
    """The networks, and how their outputs are read."""

    search: Graph
    """Gives the ball's map (centre logit) and the players' (centre logit, x and y offset, log width, log height)."""
    refiner: Graph
    """From a patch around a candidate, gives the ball's logit and its x and y offset in pixels."""
    ball_stride: int
    player_stride: int
    """The pixels that a cell of each map spans. Players' offsets are in cells."""
    player_unit_px: float
    """A player's width and height are this times the exponentials of their logs."""
    patch_px: int
    candidates: int
    """How many of the best ball peaks go to the refiner."""
    ball_floor_logit: float
    player_floor_logit: float
    """Lower peaks are passed over."""

    def check(self, weights: Weights) -> None:
        """Raise `ValueError` unless these weights fit the networks, and the networks give what is read from them."""
        if not (0 < self.candidates <= _MOST_CANDIDATES and 0 < self.patch_px <= _MOST_PATCH_PX):
            raise ValueError(f"the limit is {_MOST_CANDIDATES} candidates, with patches of {_MOST_PATCH_PX} px")
        if min(self.ball_stride, self.player_stride) < 1 or not 0 < self.player_unit_px < 1e4:
            raise ValueError("a stride or the players' unit is out of range")
        if not (abs(self.ball_floor_logit) < 50 and abs(self.player_floor_logit) < 50):
            raise ValueError("a peak's floor is out of range")
        width, height = working_size(1280, 720)  # 45 times 16 rows: what fits these fits any working size
        wanted = [(n, height / step, width / step) for n, step in ((1, self.ball_stride), (5, self.player_stride))]
        if (found := output_shapes(self.search, weights, height, width)) != wanted:
            raise ValueError(f"expected the search network to give maps of shapes {wanted}, got {found}")
        found = output_shapes(self.refiner, weights, self.patch_px, self.patch_px, pictures=2 * self.candidates)
        if found != [(3, 1, 1)]:
            raise ValueError(f"expected the refiner to give three numbers, got shapes {found}")


def _search() -> Graph:
    g = Graph()
    fine = g.conv("search_fine", g.conv("search_stem", INPUT, 32, 6, 4, padding=1), 32)
    middle = g.conv("search_middle", g.conv("search_down8", fine, 48, stride=2), 48)
    coarse = g.conv("search_down16", middle, 64, stride=2)
    for depth in range(1, 4):
        coarse = g.conv(f"search_coarse{depth}", coarse, 64)
    middle = g.conv("search_merge8", g.add(g.upsample(g.conv("search_up8", coarse, 48, 1, relu=False)), middle), 48)
    fine = g.conv("search_merge4", g.add(g.upsample(g.conv("search_up4", middle, 32, 1, relu=False)), fine), 16)
    g.outputs = (g.conv("ball", fine, 1, 1, relu=False), g.conv("player", middle, 5, 1, relu=False))
    return g


def _refiner() -> Graph:
    g = Graph()
    x = g.conv("refiner2", g.conv("refiner1", INPUT, 32, 4, 2, padding=1), 32)
    x = g.conv("refiner4", g.conv("refiner3", x, 64, stride=2), 64)
    x = g.conv("refiner6", g.conv("refiner5", x, 64, stride=2), 64)
    x = g.conv("refiner7", x, 96, PATCH_PX // 8, padding=0)
    g.outputs = (g.conv("verdict", x, 3, 1, relu=False),)
    return g


ARCHITECTURE = Architecture(
    _search(),
    _refiner(),
    BALL_STRIDE,
    PLAYER_STRIDE,
    PLAYER_UNIT_PX,
    PATCH_PX,
    candidates=12,
    ball_floor_logit=-4.0,
    player_floor_logit=-0.4,
)
