"""Starting and stopping the processes that tests talk to, all on loopback."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

THROUGHBALL = str(Path(sys.executable).with_name("throughball"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def kill(process):
    """SIGKILL, for it and all below it."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        for each in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen([THROUGHBALL, *map(str, arguments)], text=True, **options) as process:
        try:
            yield process
        finally:
            kill(process)


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
