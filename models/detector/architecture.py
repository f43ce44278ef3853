"""The detector's two networks: a cheap search of the whole frame, and a second look at its best spots."""

from models.networks.graph import INPUT, Graph

BALL_STRIDE = 4
PLAYER_STRIDE = 8
SIZE_MULTIPLE = 16
PATCH_PX = 40
PLAYER_UNIT_PX = 32.0


def search() -> Graph:
    """Outputs: `ball` (centre logit) and `player` (centre logit, x and y offset in cells, log width, log height)."""
    g = Graph()
    fine = g.conv("search_fine", g.conv("search_stem", INPUT, 16, 6, 4, padding=1), 16)
    middle = g.conv("search_middle", g.conv("search_down8", fine, 32, stride=2), 32)
    coarse = g.conv("search_down16", middle, 48, stride=2)
    coarse = g.conv("search_coarse2", g.conv("search_coarse1", coarse, 48), 48)
    middle = g.conv("search_merge8", g.add(g.upsample(g.conv("search_up8", coarse, 32, 1, relu=False)), middle), 32)
    fine = g.conv("search_merge4", g.add(g.upsample(g.conv("search_up4", middle, 16, 1, relu=False)), fine), 8)
    g.outputs = (g.conv("ball", fine, 1, 1, relu=False), g.conv("player", middle, 5, 1, relu=False))
    return g


def second_look() -> Graph:
    """From a patch around a candidate, `verdict`: the ball logit, and the ball's x and y offset in pixels."""
    g = Graph()
    x = g.conv("look1", INPUT, 24, 4, 2, padding=1)
    x = g.conv("look2", x, 24)
    x = g.conv("look4", g.conv("look3", x, 48, stride=2), 48)
    x = g.conv("look6", g.conv("look5", x, 48, stride=2), 64, 5, padding=0)
    g.outputs = (g.conv("verdict", x, 3, 1, relu=False),)
    return g
