"""The folder that the demo is written to."""

from pathlib import Path

from throughball.demo.season import MARK, SETTINGS
from throughball.errors import UsageError
from throughball.plumbing.files import write_atomically
from throughball.settings import SETTINGS_FILE


def prepare_folder(folder: Path) -> None:
    """Write the demo's settings, unless they are there from an earlier time. Any other content is refused."""
    settings = folder / SETTINGS_FILE
    if not (settings.is_file() and settings.read_bytes().startswith(MARK.encode())):
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise UsageError(f"{folder}: holds other files; name a new or empty folder")
        write_atomically(settings, SETTINGS.encode())
