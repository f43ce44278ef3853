"""Time a whole command, start-up included."""

import os
import subprocess
import sys
import time
from pathlib import Path

THROUGHBALL = str(Path(sys.executable).with_name("throughball"))


def timed(name: str, *command: object) -> float:
    """Print the command's wall time and peak memory, and return the time in seconds."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"{name} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{name:<36}{seconds:8.1f} s{megabytes:8.0f} MB", flush=True)
    return seconds
