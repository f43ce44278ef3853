"""The review page's server. It knows videos by key alone, so no request can name a file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import pyarrow.compute as pc
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from throughball.errors import ThroughballError
from throughball.features.labels.edits import ConflictError, Edit
from throughball.reports.review.document import Review
from throughball.reports.review.patches import PatchEdit, patch_page, save_patch_label
from throughball.reports.review.playback import Playback, picture_times
from throughball.season_folder import SeasonFolder
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.track_schemas import BALL_TRACK

MAX_BODY_MB = 10
OVERLAY_S = 30
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


class SameOrigin:
    """Refuses what another site's page asks for."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        own, is_link = (
            f"http://{headers.get('host')}",
            scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate",
        )
        is_ours = headers.get("origin", own) == own and (
            is_link or headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        )
        await (self._app if is_ours else Response("Other origins are refused", 403))(scope, receive, send_with_headers)


def build_app(root: Path) -> Starlette:
    playback = Playback(SeasonFolder(root).state / "proxies")

    def review_of(request: Request) -> Review:
        season, key = SeasonFolder(root), request.query_params.get("video", "")
        if key not in season.videos:
            raise HTTPException(404, "No video has that key")
        return Review(season, key)

    def playable(request: Request) -> Path | float:
        review = review_of(request)
        return playback.file(
            review.season.video_file(review.key), review.video.content_hash, force="encoded" in request.query_params
        )

    def ready(request: Request) -> Path:
        if isinstance(file := playable(request), float):
            raise HTTPException(503, "The video is being prepared")
        return file

    def prepared(request: Request, _: bytes) -> dict[str, float | None]:
        """How much of the playable copy is made; None once it is ready."""
        file = playable(request)
        return {"share": file if isinstance(file, float) else None}

    def save(request: Request, body: bytes) -> dict[str, Any]:
        edit = msgspec.json.decode(body, type=Edit)
        return review_of(request).save(edit, request.query_params.get("content_hash", ""))

    def overlay(request: Request, _: bytes) -> dict[str, Any]:
        video, start_s = review_of(request).video, _number(request, "from_s")
        within = (pc.field("time_s") >= start_s) & (pc.field("time_s") <= start_s + OVERLAY_S)
        columns = ["frame", "x_px", "y_px", "width_px", "height_px"]
        players = video.table(DETECTIONS, [*columns, "time_s", "kind"]).filter(within & (pc.field("kind") == "player"))
        return {
            "width_px": video.table(FRAMES, ["width_px"])["width_px"][:1].to_pylist(),
            "ball": video.table(BALL_TRACK).filter(within).select([*columns[:3], "state", "camera_shot"]).to_pylist(),
            "players": players.select(columns).to_pylist(),
        }

    routes = [
        _route("GET", "videos", lambda *_: {"season": root.name, "videos": list(SeasonFolder(root).videos)}),
        _route("GET", "review", lambda request, _: review_of(request).load()),
        _route("PUT", "review", save),
        _route("GET", "prepared", prepared),
        _route("GET", "video", lambda request, _: FileResponse(ready(request), media_type="video/mp4")),
        _route("GET", "pictures", lambda request, _: picture_times(ready(request), _number(request, "around_s"))),
        _route("GET", "overlay", overlay),
        _route("GET", "patches", lambda request, _: patch_page(SeasonFolder(root), int(_number(request, "page")))),
        _route(
            "PUT",
            "patches",
            lambda _, body: save_patch_label(SeasonFolder(root), msgspec.json.decode(body, type=PatchEdit)),
        ),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    guards = [Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"]), Middleware(SameOrigin)]
    return Starlette(routes=routes, middleware=guards)


def _route(method: str, name: str, answer: Callable[[Request, bytes], object]) -> Route:
    async def endpoint(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_BODY_MB * 10**6:
                return Response(f"Larger than the limit of {MAX_BODY_MB} MB", 413)
        try:
            result = await run_in_threadpool(answer, request, bytes(body))
        except (ThroughballError, msgspec.DecodeError, OSError) as error:
            return Response(str(error), _status(error), media_type="text/plain")
        return (
            result
            if isinstance(result, Response)
            else Response(msgspec.json.encode(result), media_type="application/json")
        )

    return Route(f"/api/{name}", endpoint, methods=[method])


def _status(error: Exception) -> int:
    """The page gives up an edit that can never be made, and keeps one that waits for a mended file or a free disk."""
    if isinstance(error, ConflictError):
        return 409
    return 422 if isinstance(error, msgspec.DecodeError) else 503


def _number(request: Request, name: str) -> float:
    text = request.query_params.get(name, "")
    if not (text.replace(".", "", 1).isdecimal() and float(text) < 1e6):
        raise HTTPException(422, f"Expected a number in {name}")
    return float(text)
