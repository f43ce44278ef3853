"""The demo season: four invented matches in three stadia, laid out like the paper's four scenarios."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from throughball.demo import goal_mouth
from throughball.demo.goal_mouth import GoalMouth, label_row
from throughball.demo.match import invent_match
from throughball.demo.paperwork import annotation_csv, wyscout_json
from throughball.demo.render import Picture, Stadium, render, write_video
from throughball.plumbing.files import write_atomically
from throughball.plumbing.progress import Progress
from throughball.simulation.play import Play

FPS = 10
MARK = "# Made by `throughball demo`.\n"
SETTINGS = f"""{MARK}
[report]
footage = "rendered"

[ball]
draws = 1
network_steps = 400

[scenarios.Same]
train = ["reds_blues_1H"]
test = ["reds_blues_2H"]

[scenarios.Similar]
train = ["reds_blues_1H"]
test = ["reds_whites_1H"]

[scenarios.Different]
train = ["reds_blues_1H"]
test = ["blacks_oranges_1H", "purples_skies_1H"]

[scenarios.Mixed]
train = ["reds_blues_1H", "blacks_oranges_1H"]
test = ["purples_skies_1H"]
"""
_EVENING = Stadium()
_NOON = Stadium((128, 160, 60), ((25, 25, 30), (240, 130, 20)), camera_back_m=24, camera_height_m=15, player_px=64)
_FLOODLIT = Stadium((38, 92, 52), ((110, 40, 150), (120, 190, 235)), camera_back_m=40, camera_height_m=32, player_px=44)


@dataclass(frozen=True)
class Half:
    key: str
    stadium: Stadium
    seed: int
    seconds: int
    offset_s: float
    annotated: bool = True

    @cached_property
    def play(self) -> Play:
        return invent_match(self.seconds, FPS, self.seed)


MATCHES = {
    # The first half has no annotations: its match, offset and labels all come from sync.
    ("Reds", "Blues"): [
        Half("reds_blues_1H", _EVENING, 1, 70, -312.4, annotated=False),
        Half("reds_blues_2H", _EVENING, 2, 30, -95.0),
    ],
    ("Reds", "Whites"): [Half("reds_whites_1H", Stadium(kits=(_EVENING.kits[0], (225, 225, 230))), 3, 30, -1203.7)],
    ("Blacks", "Oranges"): [Half("blacks_oranges_1H", _NOON, 4, 30, -40.2)],
    ("Purples", "Skies"): [Half("purples_skies_1H", _FLOODLIT, 5, 30, -777.0)],
}
GOAL_MOUTHS = {"goal_afternoon": GoalMouth(1, 6), "goal_evening": GoalMouth(2, 3, light=0.75)}


def write_season(folder: Path, progress: Progress) -> None:
    """Files that are there already are kept, so that the user can experiment with them."""
    for match_id, (teams, halves) in enumerate(MATCHES.items(), 1):
        events, ids = wyscout_json(match_id, teams, [(half.play, half.offset_s) for half in halves])
        files = {folder / "events" / f"{match_id}.json": events}
        for half, own_ids in zip(halves, ids, strict=True):
            if half.annotated:
                files[folder / "annotations" / f"{half.key}.csv"] = annotation_csv(half.play, own_ids)
            if not (video := folder / "videos" / f"{half.key}.mp4").exists():
                write_video(video, _pictures(half, progress), FPS)
        for path, content in files.items():
            if not path.exists():
                write_atomically(path, content)
    for key, scene in GOAL_MOUTHS.items():
        if not (video := folder / "ball" / f"{key}.mp4").exists():
            write_goal_mouth(video, scene)


def write_goal_mouth(video: Path, scene: GoalMouth) -> None:
    """The video, and its label file."""

    def pictures() -> Iterator[Picture]:
        rows = ["frame,x,y,label\n"]
        for frame, (picture, place, hidden) in enumerate(scene):
            rows.append(label_row(frame, place, hidden))
            yield picture
        write_atomically(video.with_suffix(".csv"), "".join(rows).encode())

    write_video(video, pictures(), goal_mouth.FPS)


def _pictures(half: Half, progress: Progress) -> Iterator[Picture]:
    for number, picture in enumerate(render(half.play, half.stadium), 1):
        progress(f"Rendering {half.key}", number, len(half.play.times_s))
        yield picture
