"""SoccerNet's Labels-ball.json: the start of every ball action."""

import math
from itertools import pairwise
from pathlib import Path

import msgspec

from throughball.errors import InputError
from throughball.features.labels.annotations import Annotations, Mark, MarkKind, checked, spans_between
from throughball.plumbing.json_file import read_json
from throughball.plumbing.sheet import plain

LIMIT_MB = 20
# Any other label is masked: a HEADER or a FREE KICK may be a pass, a shot or a clearance.
_KINDS: dict[str, MarkKind | None] = {
    "pass": "pass", "highpass": "pass", "cross": "pass", "throwin": "pass", "shot": "shot",
    "drive": None, "out": None, "goal": None, "ballplayerblock": None, "playersuccessfultackle": None,
}  # fmt: skip


class _Action(msgspec.Struct, rename="camel"):
    label: str
    position: float
    """Milliseconds."""
    game_time: str = "1 - "

    @property
    def name(self) -> str:
        return plain(self.label)

    @property
    def half(self) -> str:
        return self.game_time.strip()[:1]


class _File(msgspec.Struct):
    annotations: list[_Action]


def read_soccernet(path: Path, duration_s: float, half: str | None) -> Annotations:
    """A file's passes and shots, without ends. `half` is given for a video named for one, such as `2_720p.mkv`."""
    content: _File = read_json(path, _File, LIMIT_MB)
    actions = [(n, action) for n, action in enumerate(content.annotations, 1) if half in (None, action.half)]
    actions.sort(key=lambda item: (item[1].half, item[1].position))
    for (_, first), (number, second) in pairwise(actions):
        if second.position < first.position:
            raise InputError(
                f"{path}, annotation {number}: each half has its own clock, so each needs its own video, "
                f"named as SoccerNet does: {path.parent.name}/1_720p.mkv and 2_720p.mkv"
            )
    everything = []
    marks: dict[tuple[MarkKind, float], Mark] = {}  # a moment with two labels, such as PASS and CROSS, is one mark
    for number, action in actions:
        where = f"{path}, annotation {number}"
        if not math.isfinite(action.position):
            raise InputError(f"{where}: expected milliseconds in `position`, got {action.position}")
        kind = _KINDS.get(action.name, "unsure")
        mark = Mark(where, kind or "not_pass", action.position / 1000, is_restart=action.name == "throwin" or None)
        everything.append(mark)
        if kind:
            marks.setdefault((kind, mark.start_s), mark)
    # A file without plain passes, such as one of shots and goals, says nothing of the passes between its actions.
    lists_passes = any(action.name == "pass" for _, action in actions)
    reviewed = spans_between(everything, math.inf) if lists_passes else []
    return Annotations(checked(path, list(marks.values()), duration_s), reviewed)
