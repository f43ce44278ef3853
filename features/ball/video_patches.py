"""Patches from a fixed camera's video, labelled by the file beside it."""

from collections import defaultdict
from pathlib import Path

import pyarrow as pa

from throughball.errors import InputError
from throughball.features.ball.candidates import CandidateFinder, cut_patches, distance
from throughball.features.ball.circles import Circle
from throughball.features.ball.patch_rows import Label, label_in, patch_rows
from throughball.features.video.decode import Decoder
from throughball.plumbing.progress import Progress
from throughball.plumbing.sheet import Layout, read_rows
from throughball.tables.ball_schemas import BALL_PATCHES

MOST_UNLABELLED_FRAMES = 1000
_LAYOUT = Layout({"frame": "frame", "label": "label", "x": "x", "y": "y", "xpx": "x", "ypx": "y"}, ("frame", "label"))
_Note = tuple[Label, Circle | None, str]
"""A label, its place if it has one, and its row."""


def video_patches(
    video: Path, label_file: Path | None, source: str, recording: str, radii_px: tuple[int, int], progress: Progress
) -> pa.Table:
    """Every labelled picture's candidates, and those of others spread evenly over the video."""
    notes, decoder, finder = _notes(label_file) if label_file else {}, Decoder(video, 2), CandidateFinder(radii_px)
    labelled: list[pa.Table] = []
    unlabelled: list[pa.Table] = []
    every, met, frame = 1, 0, 0
    for frame, (time_s, picture) in enumerate(decoder.every_picture()):
        progress(source, min(time_s, decoder.duration_s * 0.999), decoder.duration_s)
        circles = finder(picture, time_s)
        if circles and (frame in notes or met % every == 0):
            labels = _labels(circles, notes.get(frame, []), decoder.size)
            rows = patch_rows(source, recording, frame, circles, cut_patches(picture, circles), labels)
            (labelled if frame in notes else unlabelled).append(rows)
            if len(unlabelled) > MOST_UNLABELLED_FRAMES:
                unlabelled, every = unlabelled[::2], every * 2
        met += bool(circles) and frame not in notes
    progress(source, 1, 1)
    if notes and max(notes) > frame:
        raise InputError(f"{notes[max(notes)][0][2]}: frame {max(notes)} is past the video's last, {frame}")
    return pa.concat_tables([BALL_PATCHES.empty(), *labelled, *unlabelled]).sort_by("frame")


def labels_frames(path: Path) -> bool:
    """Whether a file is a sheet of a video's labels."""
    return read_rows(path, _LAYOUT) is not None


def _notes(path: Path) -> dict[int, list[_Note]]:
    if not (found := read_rows(path, _LAYOUT)):
        raise InputError(f"{path}: found no header with `frame` and `label`")
    notes = defaultdict(list)
    for row in found[1]:
        frame, x, y = row.whole_number("frame"), row.number("x"), row.number("y")
        if frame is None or frame < 0 or (x is None) != (y is None):
            raise InputError(f"{row.where}: expected a whole frame number from 0, and both x and y or neither")
        if label := label_in(row):
            notes[frame].append((label, None if x is None or y is None else Circle(x, y, 0, 0), row.where))
    return dict(notes)


def _labels(circles: list[Circle], notes: list[_Note], size: tuple[int, int]) -> list[Label | None]:
    """A place labels the candidate at it. No place means the strongest, or for `no_ball`, the whole picture."""
    balls = [place or circles[0] for label, place, _ in notes if label != "no_ball"]
    empty = any(label == "no_ball" and place is None for label, place, _ in notes)
    # A candidate that overlaps the ball without being centred on it is neither.
    labels: list[Label | None] = [
        "no_ball" if (balls or empty) and all(distance(c, ball) > 2 * c.radius for ball in balls) else None
        for c in circles
    ]
    for label, place, where in notes:
        if place and not (0 <= place.x <= size[0] and 0 <= place.y <= size[1]):
            raise InputError(f"{where}: ({place.x:g}, {place.y:g}) is outside the {size[0]}×{size[1]} picture")
        for index, circle in enumerate(circles):
            if distance(circle, place or circles[0]) <= circle.radius / 2:
                labels[index] = label
    return labels
