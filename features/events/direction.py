"""Which way each team plays, for providers whose places are fixed to the pitch and not to the team."""

from collections import defaultdict
from collections.abc import Mapping

from throughball.features.events.rows import EventFile, EventRow

_SHOOT_OUT = 5
_STATED_VOTES = 2.5
"""What a file says of the direction gives way to three events that say otherwise."""


def turn_to_attack(file: EventFile, rows: list[EventRow], attacking_right: Mapping[int, str]) -> None:
    """Turn the rows' places so that each team attacks towards x = 100.

    `attacking_right` is the team that does so in each period, as far as the file says. Shots, corners and goal kicks
    have a vote too. Where nothing decides, the places are unknown.
    """
    teams = [row.team_id for row in rows if row.team_id]
    reference = max(set(teams), key=teams.count, default=None)

    def sign(period: int, team_id: str | None) -> int:
        """1 if the team then plays as the reference team does in a first half, and -1 if the other way."""
        return (1 if period % 2 else -1) * (1 if team_id == reference else -1)

    votes: dict[int, float] = defaultdict(float)  # for the reference team's attacking right in a first half
    for period, team_id in attacking_right.items():
        votes[_first_half_of(period)] += _STATED_VOTES * sign(period, team_id)
    for row in rows:
        votes[_first_half_of(row.period)] += _evidence(row) * sign(row.period, row.team_id)
    undecided = set()
    for row in rows:
        vote = votes[_first_half_of(row.period)] * sign(row.period, row.team_id)
        vote = _evidence(row) if row.period == _SHOOT_OUT else vote  # both teams shoot at one goal
        if not (vote and row.team_id):
            undecided |= {row.period} if row.kind == "pass" and row.team_id and row.x_pct is not None else set()
            row.set_places(None)
        elif vote < 0:
            row.set_places((_turned(row.x_pct), _turned(row.y_pct)), (_turned(row.end_x_pct), _turned(row.end_y_pct)))
    for period in sorted(undecided):
        file.remarks.append(f"nothing tells which way the teams play in period {period}, so its places are unknown")


def _first_half_of(period: int) -> int:
    """Teams change ends after periods 1 and 3. Before extra time they toss again."""
    return period if period % 2 else period - 1


def _evidence(row: EventRow) -> int:
    """1 if an event shows that its team attacks towards x = 100, -1 if towards 0, and otherwise 0."""
    if row.x_pct is None or not row.team_id:
        return 0
    half = 1 if row.x_pct > 50 else -1
    if row.kind == "shot" or row.subtype == "corner_kick":
        return half
    return -half if row.subtype == "goal_kick" else 0


def _turned(value: float | None) -> float | None:
    return None if value is None else 100 - value
