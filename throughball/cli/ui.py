"""`throughball ui`: Dagster's web server and daemon on the season's own instance."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from throughball.orchestration.instance import enter, open_instance, prepare
from throughball.plumbing.files import write_atomically
from throughball.season_folder import SeasonFolder
from throughball.settings import Preset

_WORKSPACE = b"""\
load_from:
  - python_module: {module_name: throughball.orchestration.definitions, attribute: defs, location_name: throughball}
"""


def ui(root: Path, host: str, port: int, preset: Preset) -> NoReturn:
    season = SeasonFolder(root, preset)
    with open_instance(season) as instance:
        prepare(season, instance)
    enter(season)
    write_atomically(Path("workspace.yaml"), _WORKSPACE)
    os.environ.update(THROUGHBALL_AUTOMATION="on", THROUGHBALL_RUNS=str(season.settings.inference.parallel_runs))
    print(f"Dagster's UI will be at http://{host}:{port}", flush=True)
    options = ["--workspace", "workspace.yaml", "--host", host, "--port", str(port), "--log-level", "warning"]
    os.execv(sys.executable, [sys.executable, "-W", "ignore", "-m", "dagster", "dev", *options])
