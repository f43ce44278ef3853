"""`throughball ui`: Dagster's web server and daemon on the season's own instance."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from features.files import write_atomically
from features.season import Season
from features.settings import Preset
from orchestration.instance import dagster_home, open_instance

_WORKSPACE = b"""\
load_from:
  - python_module: {module_name: orchestration.definitions, attribute: defs, location_name: throughball}
"""


def ui(root: Path, host: str, port: int, preset: Preset) -> NoReturn:
    season = Season(root, preset)
    open_instance(season).dispose()
    home = dagster_home(season)
    write_atomically(home / "workspace.yaml", _WORKSPACE)
    os.environ.update(
        DAGSTER_HOME=str(home),
        THROUGHBALL_SEASON=str(season.root),
        THROUGHBALL_PRESET=preset,
        THROUGHBALL_AUTOMATION="on",
    )
    os.chdir(home)  # Dagster imports from its working folder, and reads a .env there
    print(f"Dagster's UI will be at http://{host}:{port}", flush=True)
    options = ["--workspace", "workspace.yaml", "--host", host, "--port", str(port), "--log-level", "warning"]
    os.execv(sys.executable, [sys.executable, "-W", "ignore", "-m", "dagster", "dev", *options])
