"""How the commands print."""

import json
import sys
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from throughball.steps.status import Status

_WIDEST_NAME = 50


def tell(level: str, text: str) -> None:
    if level == "info":
        print(text, flush=True)
    else:
        print(f"{level}: {text}", file=sys.stderr)


def print_status(status: "Status", *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(status) | {"seconds": round(status.seconds)}, indent=1))
        return
    entries = status.videos + status.season
    width = min(max((len(entry.name) for entry in entries), default=0), _WIDEST_NAME)
    for entry in entries:
        print(f"{entry.name:<{width}}  {entry.state.replace('_', ' '):<11}  {entry.why}".rstrip())
    counts = Counter(entry.state.replace("_", " ") for entry in status.videos)
    print("Videos: " + (", ".join(f"{count} {state}" for state, count in counts.items()) or "none"))
    if status.seconds:
        tables = dict.fromkeys(table for entry in entries if entry.seconds for table in entry.tables)
        untimed = sum(entry.state == "out_of_date" and entry.seconds is None for entry in status.videos)
        more = f", and more for the new videos ({untimed})" if untimed else ""
        print(f"The next run makes {', '.join(tables)} again. That takes {_roughly(status.seconds)}{more}.")
    for warning in status.warnings:
        tell("warning", warning)


def _roughly(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    minutes = round(seconds / 60)
    return f"about {minutes} min" if minutes < 120 else f"about {round(minutes / 60)} hours"
