"""Excel workbooks, with each cell as the text that a CSV file would hold.

openpyxl reads them, as it streams rows and tells a cell's format, without which 1:15 and 1:15:00 are the same time.
"""

import datetime
import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

from throughball.errors import InputError

MAX_UNPACKED_MB = 30
MAX_CELLS = 3_000_000
"""Empty ones count too."""
_EXACT_BELOW = 10**15  # Excel keeps 15 digits


def read_worksheets(path: Path, data: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible worksheet, by its title. `data` is the content of the file at `path`."""
    import openpyxl  # type: ignore[import-untyped]

    worksheets: dict[str, list[list[str]]] = {}
    cells = 0
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_MB * 10**6:
            raise InputError(f"{path}: unpacks to more than the limit of {MAX_UNPACKED_MB} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it can't keep
            for worksheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                worksheet.reset_dimensions()  # some programs declare too few rows
                for row in worksheet.rows if worksheet.sheet_state == "visible" else ():
                    cells += len(row) + 1
                    if cells > MAX_CELLS:
                        raise InputError(f"{path}: more than the limit of {MAX_CELLS:,} cells")
                    worksheets.setdefault(worksheet.title, []).append([_text(cell) for cell in row])
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets the errors of zipfile, XML and its own look-ups through
        raise InputError(
            f"{path}: not a readable workbook ({error}). Save it again as .xlsx, without a password"
        ) from error
    return worksheets


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case int() | float() as number if abs(number) >= _EXACT_BELOW:
            return f"{number:E}"
        case float() as number:
            # With six decimals, the point can't be taken for a thousands separator.
            return f"{number:.0f}" if number.is_integer() else f"{number:.6f}"
        case datetime.time() as time:
            return _clock(datetime.datetime.combine(datetime.date.min, time) - datetime.datetime.min, cell)
        case datetime.timedelta() as duration:
            return _clock(duration, cell)
        case other:
            return str(other)


def _clock(duration: datetime.timedelta, cell: Any) -> str:
    """A time as the cell shows it. Excel stores a typed 1:15 as an hour and a quarter, but goes on showing 1:15."""
    minutes, seconds = divmod(duration.total_seconds(), 60)
    hours_and_minutes = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
    shows_seconds = re.search(r"s", cell.number_format, re.IGNORECASE)
    return f"{hours_and_minutes}:{seconds:09.6f}" if seconds or shows_seconds else hours_and_minutes
