"""What release 0.1.0 kept in its code and left out of its model files, and the migration that puts it in.

Everything here is a record of that release. It must not change when the bundled models do.
"""

import re
from typing import Any

import msgspec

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
FEATURES = (
    "arriving_y", "arriving_length", "leaving_y", "leaving_length", "acceleration_y", "acceleration_length", "pan_y",
    "pan_length", "ball_seen", "ball_known", "ball_log_odds", "speed_gain", "speed", "on_screen_y", "body_size",
    "to_nearest_body", "players_in_view", "players_ahead", "furthest_ahead", "players_close", "miss_of_odd_player",
    "miss_of_outfield_player", "players_extent", "players_centre_y", "players_centre_length", "odd1_present", "odd1_y",
    "odd1_length", "odd2_present", "odd2_y", "odd2_length", "nearest1_present", "nearest1_in_a_kit", "nearest1_y",
    "nearest1_length", "nearest1_run_y", "nearest1_run_length", "nearest2_present", "nearest2_in_a_kit", "nearest2_y",
    "nearest2_length", "nearest2_run_y", "nearest2_run_length", "nearest3_present", "nearest3_in_a_kit", "nearest3_y",
    "nearest3_length", "nearest3_run_y", "nearest3_run_length", "far_ahead_run_y", "far_ahead_run_length", "below_edge",
    "stand_share", "below_edge_near", "below_edge_far", "stand_thirds", "stand_corners", "edge_ahead", "arriving_x",
    "leaving_x", "acceleration_x", "pan_x", "on_screen_x", "players_extent_x", "players_centre_x", "odd1_x", "odd2_x",
    "nearest1_x", "nearest1_run_x", "nearest2_x", "nearest2_run_x", "nearest3_x", "nearest3_run_x", "far_ahead_run_x",
    "below_edge_near_x", "below_edge_far_x", "stand_thirds_x", "stand_corners_x", "kit_lean_x", "kit_last_players_x",
    "kit_at_ball", "kit_lean_y", "kit_last_players_y", "kit_of_nearest1", "kit_of_nearest2", "kit_of_nearest3",
)  # fmt: skip
_HEADS = ("kick", "in_pass", "arrival", "shot", "in_shot", "first_kit", "completed")
_CLASSIFIERS = {
    "passnet": ("PassNet", "sequence", ("embeddings", "object_positions")),
    "resbi": ("ResBi", "sequence", ("embeddings",)),
    "trajectory": ("Trajectory", "trajectory", ("trajectory",)),
    "trajectory_tuned": ("Tuned", "trajectory", ("trajectory",)),
    "trajectory_embeddings": ("Tuned + ResNet", "trajectory", ("trajectory", "embeddings")),
    "random": ("Random", "baseline", ()),
    "most_frequent": ("Most", "baseline", ()),
    "least_frequent": ("Least", "baseline", ()),
}
_IMAGENET_HASH = "694f673df652"


class _Classifier(msgspec.Struct):
    model: str
    window: int
    stride: int
    threshold: float
    min_confidence: float
    features: dict[str, str]


def migrate(kind: str, weights: Weights, facts: Facts) -> tuple[Weights, Facts]:
    """Return a format 1 file's arrays and facts as format 2 has them. Raise `ValueError` if some are missing."""
    match kind:
        case "detector":
            return _renamed(weights, {r"^look(\d)": r"refiner\1"}), facts | _detector()
        case "ball recogniser":
            return weights, facts | {"network": _graph(_PATCH_NETWORK, "is_ball")}
        case "trajectory":
            weights, model = _trajectory_model(weights, len(FEATURES))
            return weights, facts | {"name": "bundled-6a4e67d2", "model": model, "features": FEATURES}
        case "classifier":
            return _classifier(weights, msgspec.convert(facts, _Classifier))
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


def _classifier(weights: Weights, old: _Classifier) -> tuple[Weights, Facts]:
    if old.model not in _CLASSIFIERS:
        raise ValueError(f"release 0.1.0 had no model named {old.model}")
    title, family, inputs = _CLASSIFIERS[old.model]
    architecture = {"name": old.model, "title": title, "family": family, "inputs": inputs, "window": old.window}
    model = None
    if family == "trajectory":
        architecture |= {"features": FEATURES, "embedding_scale": 0.03}
        weights, model = _trajectory_model(weights, len(FEATURES) + 512 * inputs.count("embeddings"))
    elif family == "sequence":
        weights, model = _sequence_model(weights, 512 + 24 * inputs.count("object_positions"), old)
    # It noted the detector, the tracker and the precision too, none of which changes what an input means.
    source = old.features.get("embeddings", "").partition(" at ")[0].replace(_IMAGENET_HASH, "ImageNet")
    return weights, {
        "architecture": architecture,
        "model": model,
        "threshold": old.threshold,
        "min_confidence": old.min_confidence,
        "embeddings": source or None,
    }


def _trajectory_model(weights: Weights, inputs: int) -> tuple[Weights, Facts]:
    layers = [
        {"name": "embed", "op": "dense", "width": 128, "relu": True},
        {"name": "lstm1", "op": "lstm", "width": 128},
        {"name": "lstm2", "op": "lstm", "width": 128, "dropout": 0.1},
        {"name": "head", "op": "dense", "width": 7},
    ]
    network = {"inputs": inputs, "layers": layers, "members": 3}
    model = {"network": network, "heads": _HEADS, "window": 56, "stride": 28, "tapered": True, "confidence_power": 0.8}
    return _renamed(weights, {r"lstm\.(.*)_l0": r"lstm1.\1_l0", r"lstm\.(.*)_l1": r"lstm2.\1_l0"}), model


def _sequence_model(weights: Weights, inputs: int, old: _Classifier) -> tuple[Weights, Facts]:
    hidden = weights["dense.1.bias"].size if "dense.1.bias" in weights else 0
    layers = [
        {"name": "lstm", "op": "lstm", "width": hidden},
        {"name": "hidden", "op": "dense", "width": hidden, "relu": True, "dropout": 0.5},
        {"name": "head", "op": "dense", "width": 1, "dropout": 0.5},
    ]
    network = {"inputs": inputs, "layers": layers}
    model = {"network": network, "heads": ["in_pass"], "window": old.window, "stride": old.stride}
    return _renamed(weights, {r"^dense\.1": "hidden", r"^dense\.4": "head", "^": "members.0."}), model


def _graph(rows: tuple[tuple[Any, ...], ...], *outputs: str) -> Facts:
    fields = ("name", "op", "inputs", "channels", "kernel", "stride", "padding", "relu")
    layers = [dict(zip(fields, row, strict=True)) for row in rows]
    channels = {"pixels": 3} | {layer["name"]: layer.pop("channels") for layer in layers}
    return {"mean": [128.0] * 3, "std": [64.0] * 3, "layers": layers, "outputs": outputs, "channels": channels}


def _renamed(weights: Weights, patterns: dict[str, str]) -> Weights:
    for pattern, replacement in patterns.items():
        weights = {re.sub(pattern, replacement, name): values for name, values in weights.items()}
    return weights
