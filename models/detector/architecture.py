"""The detector's two networks: a cheap search of the whole frame, and a second look at its best spots."""

from throughball.models.networks.graph import INPUT, Graph

BALL_STRIDE = 4
PLAYER_STRIDE = 8
SIZE_MULTIPLE = 16
PATCH_PX = 48
PLAYER_UNIT_PX = 32.0


def search() -> Graph:
    """Outputs: `ball` (centre logit) and `player` (centre logit, x and y offset in cells, log width, log height)."""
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


def second_look() -> Graph:
    """From a patch around a candidate, `verdict`: the ball logit, and the ball's x and y offset in pixels."""
    g = Graph()
    x = g.conv("look2", g.conv("look1", INPUT, 32, 4, 2, padding=1), 32)
    x = g.conv("look4", g.conv("look3", x, 64, stride=2), 64)
    x = g.conv("look6", g.conv("look5", x, 64, stride=2), 64)
    x = g.conv("look7", x, 96, PATCH_PX // 8, padding=0)
    g.outputs = (g.conv("verdict", x, 3, 1, relu=False),)
    return g
