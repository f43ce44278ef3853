"""SoccerNet's Labels-ball.json: the start of every ball action."""

import math
from itertools import pairwise
from pathlib import Path

import msgspec

from throughball.errors import InputError
from throughball.features.labels.annotations import Annotations, Mark, MarkKind, checked, spans_between
from throughball.plumbing.json_file import parse_json, read_json_text

LIMIT_MB = 20
# Any other label is masked: a HEADER or a FREE KICK may be a pass, a shot or a clearance.
_KINDS: dict[str, MarkKind | None] = {
    "PASS": "pass", "HIGH PASS": "pass", "CROSS": "pass", "THROW IN": "pass", "SHOT": "shot",
    "DRIVE": None, "OUT": None, "GOAL": None, "BALL PLAYER BLOCK": None, "PLAYER SUCCESSFUL TACKLE": None,
}  # fmt: skip


class _Action(msgspec.Struct, rename="camel"):
    label: str
    position: float
    """Milliseconds."""
    game_time: str = "1 - "

    @property
    def half(self) -> str:
        return self.game_time.strip()[:1]


class _File(msgspec.Struct):
    annotations: list[_Action]


def read_soccernet(path: Path, duration_s: float, half: str | None) -> Annotations:
    """`half` is given for a video that is named for one, such as `2_720p.mkv`."""
    content: _File = parse_json(path, read_json_text(path, LIMIT_MB), _File)
    actions = [(n, action) for n, action in enumerate(content.annotations, 1) if half in (None, action.half)]
    actions.sort(key=lambda item: (item[1].half, item[1].position))
    for (_, first), (number, second) in pairwise(actions):
        if second.position < first.position:
            raise InputError(
                f"{path}, annotation {number}: each half has its own clock, so each needs its own video, "
                f"named as SoccerNet does: {path.parent.name}/1_720p.mkv and 2_720p.mkv"
            )
    everything, marks = [], []
    for number, action in actions:
        label = " ".join(action.label.upper().replace("_", " ").replace("-", " ").split())
        kind = _KINDS.get(label, "unsure")
        mark = Mark(
            f"{path}, annotation {number}",
            kind or "not_pass",
            action.position / 1000,
            is_restart=label == "THROW IN" or None,
        )
        everything.append(mark)
        marks += [mark] if kind else []
    return Annotations(checked(path, marks, duration_s), spans_between(everything, math.inf))
