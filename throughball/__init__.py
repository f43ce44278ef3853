"""Soccer video in, tables of passes out. docs/api.md describes what is offered here.

result = throughball.detect("match.mp4")
season = throughball.Season("SEASON").run()
"""

from importlib import import_module
from typing import TYPE_CHECKING

from throughball.errors import InputError, MachineError, PartlyFailedError, ThroughballError, UsageError

if TYPE_CHECKING:
    from throughball.api.detection import Detection, detect
    from throughball.api.season import Season
    from throughball.steps.status import Entry, Status

__all__ = [
    "Detection",
    "Entry",
    "InputError",
    "MachineError",
    "PartlyFailedError",
    "Season",
    "Status",
    "ThroughballError",
    "UsageError",
    "detect",
]
# These are imported on first use, so that `throughball --help` answers at once.
_HOMES = {
    "detect": "api.detection",
    "Detection": "api.detection",
    "Season": "api.season",
    "Status": "steps.status",
    "Entry": "steps.status",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
