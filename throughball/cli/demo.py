"""`throughball demo`: render a small season, and run all of it."""

from pathlib import Path

from throughball.cli.run import run
from throughball.demo.season import MARK, SETTINGS, write_season
from throughball.errors import UsageError
from throughball.plumbing.files import write_atomically
from throughball.plumbing.progress import progress_display
from throughball.settings import SETTINGS_FILE


def demo(folder: Path) -> int:
    settings = folder / SETTINGS_FILE
    if not (settings.is_file() and settings.read_bytes().startswith(MARK.encode())):
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise UsageError(f"{folder}: holds other files; name a new or empty folder")
        write_atomically(settings, SETTINGS.encode())
    print(f"Rendering a season in {folder}. Afterwards, `throughball ui {folder}` shows it in Dagster.", flush=True)
    with progress_display() as progress:
        write_season(folder, progress)
    return run(folder)
