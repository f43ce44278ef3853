"""A video's kicks as the page's script takes them."""

from typing import Any

import pandas as pd

from throughball.features.labels.decisions import is_same_time, named_decisions
from throughball.features.labels.kicks import KINDS, Findings, Kick

_FROM_RESULTS = ["confidence", "clock_s", "event_id", "team", "player", "kit", "completed", "is_replay", "in_play"]


def page_rows(kicks: list[Kick], results: pd.DataFrame, findings: Findings) -> list[dict[str, Any]]:
    """`results` are the kicks' `result_rows`. A row's `cleared` is what the page shows while a Clear is on its way."""
    values = results[_FROM_RESULTS].astype(object)
    facts = values.where(values.notna(), None).to_numpy().tolist()
    is_synced, decisions = not findings.periods.empty, named_decisions(kicks, findings)
    return [
        dict(zip(_FROM_RESULTS, own, strict=True))
        | _outline(kick)
        | {
            "id": kick.id,
            "is_result": is_result,
            "is_uncounted_restart": kick.stands and not is_result,
            "no_event": is_synced and not kick.event,
            "decision": decisions.get(kick),
            "cleared": _outline(cleared) if (cleared := kick.without_decision()) else None,
        }
        for kick, own, is_result in zip(kicks, facts, results.is_result.tolist(), strict=True)
    ]


def _outline(kick: Kick) -> dict[str, Any]:
    """A rejected row keeps the kind that accepting it would give it. `needs_start` marks a provider's own time."""
    kinds = (each.kind for each in (kick, kick.undecided, kick.proposal, kick.event) if each)
    has_events_time = bool(kick.event and not kick.undecided and is_same_time(kick.start_s, kick.event.start_s))
    return {
        "kind": next((kind for kind in kinds if kind in KINDS), "pass"),
        "start_s": kick.start_s,
        "end_s": kick.end_s,
        "state": _state(kick),
        "needs_start": has_events_time and not kick.stands,
    }


def _state(kick: Kick) -> str:
    if kick.is_left_out:
        return "left_out"
    if kick.decision or kick.kind == "not_pass":
        return kick.kind
    return "annotated" if kick.source == "annotated" else "open"
