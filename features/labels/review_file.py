"""`<key>.review.csv`, the one annotation file that we write. Its first line names the video that it was made on."""

import csv
import io
import re
from pathlib import Path

from throughball.errors import InputError
from throughball.features.labels.annotations import Annotations
from throughball.features.labels.sheets import read_sheet
from throughball.plumbing.sheet import inert, read_sheet_text

ENDING = ".review.csv"
FORMAT_VERSION = 1
_STAMP = re.compile(r"# Throughball review format (\d+) for video sha256 ([0-9a-f]{64})")


def check_made_on(path: Path, content_hash: str) -> None:
    """Times made on a video that has since been trimmed would be wrong everywhere."""
    if stamp := _STAMP.search(read_sheet_text(path)[:500]):
        if int(stamp[1]) > FORMAT_VERSION:
            raise InputError(f"{path}: written by a newer Throughball; upgrade to use it")
        if stamp[2] != content_hash:
            raise InputError(
                f"{path}: made on another version of its video. Restore that version; "
                "or, if the times still hold, delete this file's first line"
            )


def made_on(path: Path) -> str | None:
    """The content hash of the video that a review file was made on. None if the file doesn't say."""
    return stamp[2] if (stamp := _STAMP.search(read_sheet_text(path)[:500])) else None


def read_review(path: Path, duration_s: float, content_hash: str) -> Annotations:
    check_made_on(path, content_hash)
    return read_sheet(path, duration_s, corrections=True)


def review_csv(annotations: Annotations, content_hash: str) -> bytes:
    text = io.StringIO()
    text.write(f"# Throughball review format {FORMAT_VERSION} for video sha256 {content_hash}\n")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["start_s", "end_s", "kind", "event_id", "origin"])
    for mark in annotations.marks:
        writer.writerow(
            [_seconds(mark.start_s), _seconds(mark.end_s), mark.kind, inert(mark.event_id or ""), mark.origin]
        )
    writer.writerows(
        [_seconds(start_s), _seconds(end_s), "reviewed", "", ""] for start_s, end_s in annotations.reviewed
    )
    return text.getvalue().encode()


def _seconds(value: float | None) -> str:
    """Four decimals, as a spreadsheet may take three for a group of thousands."""
    return "" if value is None else f"{value:.4f}"
