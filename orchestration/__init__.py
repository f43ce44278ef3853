"""Throughball's entry points: the command line and the Dagster definitions."""

import importlib
import sys
from pathlib import Path

# Dagster puts its working folder first on the path, and that may hold a user's own `models/` or `assets.py`.
# Importing ours now, from beside this package, settles what those names mean.
sys.path.insert(0, str(Path(__file__).parents[1]))
try:
    for _package in ("features", "models", "reports", "assets"):
        importlib.import_module(_package)
finally:
    del sys.path[0]
