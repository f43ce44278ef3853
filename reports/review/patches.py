"""Labelling ball patches: a page of them, and saving their labels."""

from typing import Any

import cv2
import msgspec
import pyarrow.compute as pc

from throughball.features.ball.data_set import read_reviewed_labels
from throughball.features.ball.patch_rows import Label, pixels_of
from throughball.features.labels.edits import ConflictError
from throughball.plumbing.files import write_atomically
from throughball.plumbing.shared_sheet import SharedSheet
from throughball.plumbing.sheet import Layout, inert, plain, read_rows
from throughball.reports.figures import data_url
from throughball.season_folder import SeasonFolder
from throughball.tables.ball_schemas import BALL_PATCHES

PAGE_SIZE = 60
FORMAT_VERSION = 1
_STAMP_START = "# Throughball patch labels format "
_COLUMNS = ("patch_id", "label")
_LAYOUT = Layout({plain(name): name for name in _COLUMNS}, _COLUMNS, free_text=("patch_id",))


class PatchEdit(msgspec.Struct):
    patch_id: str
    label: Label | None
    was: Label | None


def patch_page(season: SeasonFolder, page: int) -> dict[str, Any]:
    """One page of patches with their pictures. Those that the last run had no label for come first."""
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
    """Sets one patch's label in the season's file. Saving the same edit twice does no harm."""
    if edit.patch_id not in season.store.read_all(BALL_PATCHES, ["patch_id"])["patch_id"].to_pylist():
        raise ConflictError(f"no patch has the id {edit.patch_id!r}")
    path = season.ball_review_file
    with season.lock(path.name):
        if read_reviewed_labels(path).get(edit.patch_id) not in (edit.was, edit.label):
            raise ConflictError("this patch has been labelled elsewhere")
        sheet, patch = SharedSheet(path, _COLUMNS), {"patch_id": inert(edit.patch_id)}
        found = read_rows(path, _LAYOUT) if path.exists() else None
        own = [
            row.where
            for row in (found[1] if found else ())
            if row.cells["patch_id"] in (edit.patch_id, patch["patch_id"])
        ]
        if edit.label:
            sheet.write_row(own.pop() if own else None, patch | {"label": edit.label})
        for where in own:
            sheet.remove_row(where, patch)
        write_atomically(path, sheet.content(f"{_STAMP_START}{FORMAT_VERSION}", _STAMP_START))
