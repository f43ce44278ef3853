"""Users' JSON files, checked against a type as they are read."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from throughball.errors import InputError
from throughball.plumbing.files import read_bytes, reading

T = TypeVar("T")
_START_BYTES = 16_000
_NOT_FINITE = re.compile(r"(?<=[:,\[\s])(NaN|-?Infinity)(?=\s*[,}\]])")


def read_json(path: Path, kind: type[T] | Any, limit_mb: int) -> T:
    """A file's content as `kind`. Numbers may be written as text, and Python's NaN and Infinity are null.

    An error says which item is wrong, such as `$.annotations[12].position`.
    """
    text = _decoded(read_bytes(path, limit_mb))
    if "NaN" in text or "Infinity" in text:  # the search alone is slow on a season's file
        text = _NOT_FINITE.sub("null", text)
    try:
        parsed: T = msgspec.json.decode(text, type=kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}") from error
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: not valid JSON, or cut short: {error}") from error
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error
    return parsed


def read_start(path: Path) -> str:
    """The first lines of a file, which may be JSON or other text: enough to tell its layout."""
    with reading(path), path.open("rb") as file:
        return _decoded(file.read(_START_BYTES))


def _decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")
