"""What release 0.1.0 kept in its code and left out of its model files, and the migration that puts it in.

Everything here is a record of that release. It must not change when the bundled models do.
"""

import re
from typing import Any

from throughball.models.networks.graph import Weights

Facts = dict[str, Any]

# Each layer's name, operation, inputs, output channels, kernel, stride and padding, and whether ReLU follows.
_SEARCH = (
    ("search_stem", "conv", ["pixels"], 32, 6, 4, 1, True),
    ("search_fine", "conv", ["search_stem"], 32, 3, 1, 1, True),
    ("search_down8", "conv", ["search_fine"], 48, 3, 2, 1, True),
    ("search_middle", "conv", ["search_down8"], 48, 3, 1, 1, True),
    ("search_down16", "conv", ["search_middle"], 64, 3, 2, 1, True),
    ("search_coarse1", "conv", ["search_down16"], 64, 3, 1, 1, True),
    ("search_coarse2", "conv", ["search_coarse1"], 64, 3, 1, 1, True),
    ("search_coarse3", "conv", ["search_coarse2"], 64, 3, 1, 1, True),
    ("search_up8", "conv", ["search_coarse3"], 48, 1, 1, 0, False),
    ("search_up8/up", "upsample", ["search_up8"], 48, 1, 1, 0, False),
    ("search_up8/up+", "add", ["search_up8/up", "search_middle"], 48, 1, 1, 0, True),
    ("search_merge8", "conv", ["search_up8/up+"], 48, 3, 1, 1, True),
    ("search_up4", "conv", ["search_merge8"], 32, 1, 1, 0, False),
    ("search_up4/up", "upsample", ["search_up4"], 32, 1, 1, 0, False),
    ("search_up4/up+", "add", ["search_up4/up", "search_fine"], 32, 1, 1, 0, True),
    ("search_merge4", "conv", ["search_up4/up+"], 16, 3, 1, 1, True),
    ("ball", "conv", ["search_merge4"], 1, 1, 1, 0, False),
    ("player", "conv", ["search_merge8"], 5, 1, 1, 0, False),
)
_REFINER = (
    ("refiner1", "conv", ["pixels"], 32, 4, 2, 1, True),
    ("refiner2", "conv", ["refiner1"], 32, 3, 1, 1, True),
    ("refiner3", "conv", ["refiner2"], 64, 3, 2, 1, True),
    ("refiner4", "conv", ["refiner3"], 64, 3, 1, 1, True),
    ("refiner5", "conv", ["refiner4"], 64, 3, 2, 1, True),
    ("refiner6", "conv", ["refiner5"], 64, 3, 1, 1, True),
    ("refiner7", "conv", ["refiner6"], 96, 6, 1, 0, True),
    ("verdict", "conv", ["refiner7"], 3, 1, 1, 0, False),
)
_PATCH_NETWORK = (
    ("patch1", "conv", ["pixels"], 16, 4, 2, 1, True),
    ("patch2", "conv", ["patch1"], 32, 3, 1, 1, True),
    ("patch3", "conv", ["patch2"], 48, 3, 2, 1, True),
    ("patch4", "conv", ["patch3"], 48, 3, 1, 1, True),
    ("patch5", "conv", ["patch4"], 64, 3, 2, 1, True),
    ("patch6", "conv", ["patch5"], 64, 6, 1, 0, True),
    ("is_ball", "conv", ["patch6"], 1, 1, 1, 0, False),
)


def migrate(kind: str, weights: Weights, facts: Facts) -> tuple[Weights, Facts]:
    """Return a format 1 file's arrays and facts as format 2 has them. Raise `ValueError` if some are missing."""
    match kind:
        case "detector":
            return _renamed(weights, {r"^look(\d)": r"refiner\1"}), facts | _detector()
        case "ball recogniser":
            return weights, facts | {"network": _graph(_PATCH_NETWORK, "is_ball")}
    return weights, facts


def _detector() -> Facts:
    architecture = {
        "search": _graph(_SEARCH, "ball", "player"),
        "refiner": _graph(_REFINER, "verdict"),
        "ball_stride": 4,
        "player_stride": 8,
        "player_unit_px": 32.0,
        "patch_px": 48,
        "candidates": 12,
        "ball_floor_logit": -4.0,
        "player_floor_logit": -0.4,
    }
    return {"architecture": architecture, "calibration": {"slope": 1.19, "offset": -2.26}}


def _graph(rows: tuple[tuple[Any, ...], ...], *outputs: str) -> Facts:
    fields = ("name", "op", "inputs", "channels", "kernel", "stride", "padding", "relu")
    layers = [dict(zip(fields, row, strict=True)) for row in rows]
    channels = {"pixels": 3} | {layer["name"]: layer.pop("channels") for layer in layers}
    return {"mean": [128.0] * 3, "std": [64.0] * 3, "layers": layers, "outputs": outputs, "channels": channels}


def _renamed(weights: Weights, patterns: dict[str, str]) -> Weights:
    for pattern, replacement in patterns.items():
        weights = {re.sub(pattern, replacement, name): values for name, values in weights.items()}
    return weights
