"""`throughball demo`: render a short match, and run the season that holds it."""

from collections.abc import Iterator
from pathlib import Path

from assets.season import Season
from features.errors import UsageError
from features.files import write_atomically
from features.matching import match_times
from features.progress import progress_display
from features.settings import SETTINGS_FILE
from features.tables.schemas import PASSES
from features.tables.table import numbers
from orchestration.commands.run import run
from orchestration.demo.match import invent_match
from orchestration.demo.render import Picture, Stadium, render, write_video

KEY, SECONDS, FPS = "reds_blues", 60, 10
_MARK = b"# Made by `throughball demo`. The footage is rendered.\n"


def demo(folder: Path) -> int:
    settings = folder / SETTINGS_FILE
    if not (settings.is_file() and settings.read_bytes().startswith(_MARK)):
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise UsageError(f"{folder}: holds other files; name a new or empty folder")
        write_atomically(settings, _MARK)
    play, video = invent_match(SECONDS, FPS, seed=1), folder / "videos" / f"{KEY}.mp4"
    if not video.exists():
        with progress_display() as progress:

            def pictures() -> Iterator[Picture]:
                for number, picture in enumerate(render(play, Stadium()), 1):
                    progress("Rendering", number, len(play.times_s))
                    yield picture

            write_video(video, pictures(), FPS)
    if status := run(folder, [], []):
        return status
    passes = Season(folder).store.read(PASSES, KEY)
    played = [start for start, _ in play.spans("pass") if start < SECONDS]
    right = len(match_times(numbers(passes, "start_s"), played, 0.5)[0])
    print(passes.select(["pass_id", "start_s", "end_s", "confidence"])[:8].to_pandas().round(2).to_string(index=False))
    print(f"Found {right} of the {len(played)} rendered passes, and {len(passes) - right} false ones.")
    print(f"Next: throughball ui {folder}")
    return 0
