"""`throughball review`: serve the annotation and review page."""

import socket
from pathlib import Path

import uvicorn

from throughball.errors import UsageError
from throughball.reports.review.server import build_app
from throughball.season_folder import SeasonFolder


def review(root: Path, port: int) -> int:
    season = SeasonFolder(root)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise UsageError(f"can't listen on port {port} ({error}); name another with --port") from error
    print(f"Review {len(season.videos)} videos at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    config = uvicorn.Config(
        build_app(season.root), log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=2
    )
    uvicorn.Server(config).run([listener])
    return 0
