"""Users' JSON files, checked against a type as they are read."""

import json
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from throughball.errors import InputError
from throughball.plumbing.files import read_bytes

T = TypeVar("T")


def read_json_text(path: Path, limit_mb: int) -> str:
    data = read_bytes(path, limit_mb)
    return data.decode(json.detect_encoding(data), errors="replace")


def parse_json(path: Path, text: str | msgspec.Raw, kind: type[T] | Any, where: str = "") -> T:
    """Numbers written as text are accepted. An error says which item is wrong, such as `$[12].eventSec`."""
    try:
        parsed: T = msgspec.json.decode(text, type=kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}{where}: {error}") from error
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: not valid JSON, or cut short: {error}") from error
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    return parsed
