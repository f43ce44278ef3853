"""Labelling ball patches: a page of them, and saving their labels."""

import csv
import io
from typing import Any

import cv2
import msgspec
import pyarrow.compute as pc

from throughball.errors import InputError
from throughball.features.ball.data_set import read_reviewed_labels
from throughball.features.ball.patch_rows import Label, pixels_of
from throughball.features.labels.review_file import FORMAT_VERSION
from throughball.plumbing.files import write_atomically
from throughball.plumbing.sheet import inert
from throughball.reports.figures import data_url
from throughball.reports.review.document import ConflictError
from throughball.season_folder import SeasonFolder
from throughball.tables.ball_schemas import BALL_PATCHES

PAGE_SIZE = 60


class PatchEdit(msgspec.Struct):
    patch_id: str
    label: Label | None
    was: Label | None


def patch_page(season: SeasonFolder, page: int) -> dict[str, Any]:
    """Those that the last run had no label for come first."""
    rows = season.store.read_all(BALL_PATCHES).filter(~pc.field("synthetic"))
    shown = rows.take(pc.sort_indices(rows["label"].is_valid())[page * PAGE_SIZE :][:PAGE_SIZE])
    reviewed = read_reviewed_labels(season.ball_review_file)
    patches = [
        {
            "patch_id": row["patch_id"],
            "label": reviewed.get(row["patch_id"]),
            "from_files": "occluded" if row["occlusion"] == "real" else row["label"],
            "image": data_url(cv2.imencode(".png", pixels[..., ::-1])[1].tobytes()),
        }
        for row, pixels in zip(shown.to_pylist(), pixels_of(shown), strict=True)
    ]
    return {"patches": patches, "pages": -(-len(rows) // PAGE_SIZE), "unlabelled": rows["label"].null_count}


def save_patch_label(season: SeasonFolder, edit: PatchEdit) -> None:
    if edit.patch_id not in season.store.read_all(BALL_PATCHES, ["patch_id"])["patch_id"].to_pylist():
        raise InputError(f"no patch has the id {edit.patch_id!r}")
    with season.lock(season.ball_review_file.name):
        labels: dict[str, Label | None] = {**read_reviewed_labels(season.ball_review_file)}
        if labels.get(edit.patch_id) != edit.was:
            raise ConflictError("This patch has been labelled elsewhere")
        labels[edit.patch_id] = edit.label
        text = io.StringIO()
        text.write(f"# Throughball patch labels format {FORMAT_VERSION}\npatch_id,label\n")
        csv.writer(text, lineterminator="\n").writerows((inert(name), label) for name, label in labels.items() if label)
        write_atomically(season.ball_review_file, text.getvalue().encode())
