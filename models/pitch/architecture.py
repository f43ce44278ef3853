"""The two networks of pitch calibration, both small U-Nets.

The line network turns a picture into a sketch: where the painted lines are, and where the turf is. The layout network
sees only that sketch, names its lines, and guesses where on the pitch each part of it lies. So only the first has to
cope with real light and weather, and the second can learn from any number of sketches from invented cameras.
"""

from throughball.features.pitch.markings import MARKINGS
from throughball.models.networks.graph import INPUT, Graph

CANVAS_WIDTH, CANVAS_HEIGHT = 640, 384
"""A picture is scaled to fit this canvas and centred on it, with black around it."""
SKETCH_STRIDE, KIND_STRIDE, PLACE_STRIDE = 4, 8, 16
"""The side of a cell of the sketch, and of the layout network's two outputs, in the canvas's pixels."""
PLACE_UNIT_M = 25.0
PITCH_MARGIN_M = 2.0
"""To both networks, the pitch reaches this far beyond its lines."""


def line_network() -> Graph:
    """From a canvas, `line`: a logit for a marking in the cell, its x and y offset in pixels, and a logit for turf."""
    graph = Graph()
    at4 = _halve(graph, "line4", graph.conv("line_stem", INPUT, 16, 4, 2, padding=1), 24)
    at8 = _halve(graph, "line8", at4, 32)
    at16 = _halve(graph, "line16", at8, 48)
    at16 = _merge(graph, "line_merge16", _halve(graph, "line32", at16, 48), at16)
    at4 = _merge(graph, "line_merge4", _merge(graph, "line_merge8", at16, at8), at4)
    graph.outputs = (graph.conv("line", at4, 4, 1, relu=False),)
    return graph


def layout_network() -> Graph:
    """From a sketch, whose three channels are the lines, the turf and the part that the picture fills, two outputs.

    `kind` has a logit for a line that is no marking, and one for each of `MARKINGS`. `place` has a logit for showing a
    football pitch, x and y on a 105 × 68 m pitch in `PLACE_UNIT_M`, and the logarithm of their likely error in metres.
    """
    graph = Graph()
    at8 = graph.conv("layout_stem", INPUT, 16, 4, 2, padding=1)
    at16 = _halve(graph, "layout16", at8, 32)
    at32 = _halve(graph, "layout32", at16, 64)
    at64 = _halve(graph, "layout64", at32, 96)
    at128 = _halve(graph, "layout128", at64, 128)
    whole = graph.conv("layout_whole", graph.conv("layout_all", graph.mean_pool(at128), 256, 1), 128, 1, relu=False)
    at128 = graph.conv("layout_context", graph.add(at128, whole), 128)
    at32 = _merge(graph, "layout_merge32", _merge(graph, "layout_merge64", at128, at64), at32)
    at16 = _merge(graph, "layout_merge16", at32, at16)
    at8 = _merge(graph, "layout_merge8", at16, at8, kernel=1)
    graph.outputs = (
        graph.conv("kind", at8, 1 + len(MARKINGS), 1, relu=False),
        graph.conv("place", at16, 4, 1, relu=False),
    )
    return graph


def _halve(graph: Graph, name: str, source: str, width: int) -> str:
    return graph.conv(name, graph.conv(f"{name}_down", source, width, stride=2), width)


def _merge(graph: Graph, name: str, coarse: str, fine: str, kernel: int = 3) -> str:
    width = graph.channels[fine]
    enlarged = graph.upsample(graph.conv(f"{name}_up", coarse, width, 1, relu=False))
    return graph.conv(name, graph.add(enlarged, fine), width, kernel)
