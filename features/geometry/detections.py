"""What a detector finds in a picture, whichever framework it runs on."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["ball", "player"]
Boxes = NDArray[np.float32]
"""(n, 5): centre x, centre y, width and height in pixels, and a score from 0 to 1. Best first."""

BALL_CANDIDATES = 8
MAX_PLAYERS = 40

_NAMES: dict[Kind, set[str]] = {
    "ball": {"ball", "sportsball", "football", "soccerball"},
    "player": {"player", "person", "goalkeeper", "goalie", "keeper", "referee", "ref", "footballplayer"},
}


@dataclass(frozen=True)
class Detections:
    balls: Boxes
    players: Boxes


NOTHING = Detections(np.empty((0, 5), np.float32), np.empty((0, 5), np.float32))


def kind_of(class_name: str) -> Kind | None:
    """Map a data set's or checkpoint's class name to ours; None for a class that we don't use."""
    word = "".join(filter(str.isalpha, class_name.lower()))
    for kind, names in _NAMES.items():
        if word in names or word.removesuffix("s") in names:
            return kind
    return "player" if word.startswith(("player", "goalkeeper")) else None
