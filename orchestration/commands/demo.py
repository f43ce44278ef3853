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
from orchestration.demo.paperwork import annotation_csv, wyscout_json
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
    write_atomically(folder / "events" / "1.json", wyscout_json(1, ("Reds", "Blues"), [(play, -312.4)]))
    write_atomically(
        folder / "events" / "2.json", wyscout_json(2, ("Greens", "Whites"), [(invent_match(300, FPS, 2), 0)])
    )
    write_atomically(folder / "annotations" / f"{KEY}.csv", annotation_csv(play, 20))
    if status := run(folder, [], []):
        return status
    passes = Season(folder).store.read(PASSES, KEY)
    played = [start for start, _ in play.spans("pass") if start < SECONDS]
    right = len(match_times(numbers(passes, "start_s"), played, 0.5)[0])
    print(
        passes.select(["pass_id", "start_s", "end_s", "confidence", "source", "player"])[:8]
        .to_pandas()
        .round(2)
        .to_string(index=False)
    )
    print(f"Found {right} of the {len(played)} rendered passes, and {len(passes) - right} false ones.")
    print(f"Next: throughball ui {folder}")
    return 0
