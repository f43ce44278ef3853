"""What a provider and an analyst would hand over for an invented match."""

import json
from itertools import pairwise
from typing import Any

import numpy as np

from throughball.demo.match import TEAMS
from throughball.simulation.play import HALF_LENGTH_M, HALF_WIDTH_M, Play

_JITTER_S = 0.2


def wyscout_json(
    match_id: int, team_names: tuple[str, str], halves: list[tuple[Play, float]]
) -> tuple[bytes, list[list[int]]]:
    """API v2 events, and each half's ids. A half is a play and its offset: video time minus the provider's."""
    rng = np.random.default_rng(match_id)
    events: list[dict[str, Any]] = []
    for number, (play, offset_s) in enumerate(halves, 1):
        for touch, following in pairwise(play.touches):
            if touch.kind != "pass" or touch.player is None or touch.time_s > play.times_s[-1]:
                continue
            team = TEAMS[touch.player]
            places = np.array([touch.place, following.place]) * (1 - 2 * team)  # each team attacks to the right
            events.append({
                "id": match_id * 10_000 + len(events),
                "matchId": match_id,
                "matchPeriod": f"{number}H",
                "eventSec": round(touch.time_s - offset_s + rng.normal(0, _JITTER_S), 3),
                "eventName": "Pass",
                "subEventName": "High pass" if touch.lofted else "Simple pass",
                "teamId": match_id * 10 + int(team),
                "playerId": match_id * 100 + touch.player,
                "positions": [_percent(place) for place in places],
                "tags": [{"id": 1801 if following.player is not None and TEAMS[following.player] == team else 1802}],
            })  # fmt: skip
    teams = [{"wyId": match_id * 10 + side, "name": name} for side, name in enumerate(team_names)]
    players = [
        {"wyId": match_id * 100 + i, "shortName": f"{team_names[side]} no. {i % 11 + 1}"}
        for i, side in enumerate(TEAMS)
    ]
    ids = [[event["id"] for event in events if event["matchPeriod"] == f"{n + 1}H"] for n in range(len(halves))]
    return json.dumps({"events": events, "teams": teams, "players": players}, indent=1).encode(), ids


def _percent(place: complex) -> dict[str, int]:
    return {"x": round(50 + 50 * place.real / HALF_LENGTH_M), "y": round(50 - 50 * place.imag / HALF_WIDTH_M)}


def annotation_csv(play: Play, event_ids: list[int]) -> bytes:
    """The true passes with their events, and the whole video marked as reviewed."""
    last_s = play.times_s[-1]
    rows = [
        f"{a:.2f},{min(b, last_s):.2f},pass,{id_}" for (a, b), id_ in zip(play.spans("pass"), event_ids, strict=False)
    ]
    return "\n".join(["start_s,end_s,kind,event_id", f"0,{last_s:g},reviewed,", *rows, ""]).encode()
