"""Small JSON files that remember what is slow to work out. Any may be lost, so a read-only or full disk is no fault."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any


def read_note(path: Path) -> dict[str, Any]:
    """What was noted at `path`; empty if nothing readable was."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def write_note(path: Path, content: dict[str, Any]) -> None:
    draft = path.with_name(f".{os.getpid()}-{threading.get_ident()}.draft")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(content))
        draft.replace(path)


def forget_note(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
