"""A match that the settings name, but that no event file has."""

import difflib
from collections.abc import Iterable

_SUGGESTIONS = 3


def unknown_match(match_id: str, known_ids: Iterable[str]) -> str:
    """Say that no event belongs to a match, and which of the season's ids are most like its own."""
    known = {own.casefold(): own for own in known_ids}
    nearest = difflib.get_close_matches(match_id.casefold(), known, _SUGGESTIONS, cutoff=0)
    hint = f"the nearest ids are {', '.join(known[own] for own in nearest)}" if known else "the season has no events"
    return f"no event file has the match {match_id!r} that the settings name; {hint}"
