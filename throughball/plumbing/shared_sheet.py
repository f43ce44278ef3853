"""A CSV file that both we and its owner edit. We change our own cells, and keep every other column, row and comment."""

import csv
import io
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from throughball.errors import InputError
from throughball.plumbing.sheet import plain
from throughball.plumbing.sheet_file import read_sheet_text


class SharedSheet:
    """`columns` are ours. A file that exists must have the first two in its header, and gains any others that it lacks.

    A row is named by the `where` that `read_rows` gives it. Rows that aren't written to keep their text.
    """

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self._path = path
        text = read_sheet_text(path) if path.exists() else ",".join(columns)
        self._separator, self._texts, self._header = _split(path, text, columns[:2])
        self._newline = "\r\n" if "\r\n" in text else "\n"
        header = self._cells(self._header)
        header += [name for name in columns if plain(name) not in map(plain, header)]
        self._set(self._header, header)
        self._width = len(header)
        self._places = {name: [plain(word) for word in header].index(plain(name)) for name in columns}

    def write_row(self, where: str | None, cells: Mapping[str, str]) -> None:
        """Sets our cells in a row, or without `where`, in a new one. Those of ours that aren't given are emptied."""
        if where is None:
            self._texts.append("")
        index = self._index(where) if where else len(self._texts) - 1
        row = self._cells(index)
        row += [""] * (self._width - len(row))
        for name, place in self._places.items():
            row[place] = cells.get(name, "")
        self._set(index, row)

    def remove_row(self, where: str, label: Mapping[str, str]) -> None:
        """A row in which the owner has written stays, with nothing of ours but the cells of `label`."""
        self.write_row(where, {})
        if "".join(self._cells(self._index(where))).strip():
            self.write_row(where, label)
        else:
            self._texts[self._index(where)] = ""

    def content(self, stamp: str, stamp_start: str) -> bytes:
        """The file, with `stamp` in place of the title that begins with `stamp_start`, or else as a new first line."""
        texts = list(self._texts)
        for index in range(self._header):
            if (cells := self._cells(index)) and cells[0].startswith(stamp_start):
                texts[index] = texts[index].replace(cells[0], stamp, 1)
                break
        else:
            texts.insert(int(texts[0].lower().startswith("sep=")), stamp)  # Excel wants its own line first
        text = "".join(own if own.endswith(("\n", "\r")) else own + self._newline for own in texts if own)
        # Without a byte-order mark, Excel would garble the owner's accents.
        return text.encode("ascii" if text.isascii() else "utf-8-sig")

    def _index(self, where: str) -> int:
        return int(where.removeprefix(f"{self._path}, row ")) - 1

    def _cells(self, index: int) -> list[str]:
        return next(_reader(self._texts[index], self._separator), [])

    def _set(self, index: int, cells: list[str]) -> None:
        text = io.StringIO()
        csv.writer(text, delimiter=self._separator, lineterminator=self._newline).writerow(cells)
        self._texts[index] = text.getvalue()


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _split(path: Path, text: str, required: Sequence[str]) -> tuple[str, list[str], int]:
    """The separator, the text of each row, which may span several lines, and the index of the header."""
    lines, wanted = io.StringIO(text, newline="").readlines(), set(map(plain, required))
    for separator in ",;\t|":
        reader, ends, header = _reader(text, separator), [0], None
        for index, cells in enumerate(reader):
            ends.append(reader.line_num)
            if header is None and wanted <= set(map(plain, cells)):
                header = index
        if header is not None:
            return separator, ["".join(lines[start:end]) for start, end in pairwise(ends)], header
    raise InputError(f"{path}: found no header with {' and '.join(required)}")
