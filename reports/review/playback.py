"""A file that browsers play on the pipeline's clock: the video itself, or a cached proxy."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from throughball.features.video.container import open_video
from throughball.features.video.decode import Decoder
from throughball.features.video.encode import write_video
from throughball.plumbing.files import local_copy, replacing

_PROXY_HEIGHT_PX = 720
_NEARBY_S = 3.0


class Playback:
    """Proxies are made in the background, one at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[tuple[str, bool], Future[Path]] = {}
        self._done: dict[Path, float] = {}
        self._asking, self._encoding = threading.Lock(), threading.Lock()

    def file(self, video: Path, content_hash: str, *, force: bool) -> Path | float:
        """The file, or how much of it is made. With `force`, a browser has refused what we thought it would play."""
        proxy = self._folder / f"{content_hash}{'-encoded' * force}.mp4"
        with self._asking:
            if (future := self._files.get((content_hash, force))) is None or (
                future.done() and not future.exception() and not future.result().exists()
            ):
                future = self._files[content_hash, force] = Future()
                threading.Thread(target=self._prepare, args=(future, video, proxy, force), daemon=True).start()
        try:
            return future.result(timeout=0.5)
        except TimeoutError:
            return self._done.get(proxy, 0.0)

    def _prepare(self, future: Future[Path], video: Path, proxy: Path, force: bool) -> None:
        try:
            if not proxy.exists():
                with local_copy(video) as local:
                    way = "encode" if force else _way_to_play(local)
                    if way == "encode":
                        with self._encoding:
                            write_video(proxy, self._pictures(local, proxy), crf=26)
                    elif way == "copy" or local is not video:
                        _copy(local, proxy)
            future.set_result(proxy if proxy.exists() else video)
        except Exception as error:  # it is raised again in the request that asks
            future.set_exception(error)

    def _pictures(self, video: Path, proxy: Path) -> Iterator[tuple[float, NDArray[np.uint8]]]:
        decoder = Decoder(video, 2)
        for time_s, picture in decoder.every_picture(_PROXY_HEIGHT_PX):
            self._done[proxy] = time_s / max(decoder.duration_s, 1e-3)
            yield time_s, picture


def picture_times(file: Path, around_s: float) -> list[float]:
    """When the pictures of a playable file are shown, for some seconds each way and one picture more."""
    times = []
    with open_video(file) as (container, stream):
        tick = float(stream.time_base or 0)
        container.seek(int(max(around_s - _NEARBY_S, 0) / tick), stream=stream)
        for packet in container.demux(stream):
            if packet.pts is not None and packet.pts >= 0:
                times.append(packet.pts * tick)
                if (packet.dts or 0) * tick > around_s + _NEARBY_S:
                    break
    return sorted(times)


def _way_to_play(video: Path) -> str:
    """Browsers differ in what they make of a first picture that isn't at 0, or that follows trimmed ones."""
    with open_video(video) as (container, stream):
        layout, packets = container.format.name.split(",")[0], container.demux(stream)
        first_packet = next(packets)
        first = next(
            (
                picture
                for packet in (first_packet, *[p for p, _ in zip(packets, range(40), strict=False)])
                for picture in packet.decode()
            ),
            None,
        )
        is_plain = first and not first.interlaced_frame and first.format.name in ("yuv420p", "yuvj420p")
        if (
            not (first and is_plain and stream.cctx.name == "h264" and layout in ("mov", "matroska"))
            or first_packet.is_discard
        ):
            return "encode"
        if layout == "mov" and first.pts == 0:
            return "as it is"
        return "copy" if not first.rotation and first.pts == first_packet.pts else "encode"


def _copy(video: Path, proxy: Path) -> None:
    """The same pictures in an MP4 that starts at 0."""
    options: dict[str, Any] = {"movflags": "+faststart"}
    with (
        open_video(video) as (container, stream),
        replacing(proxy) as draft,
        av.open(str(draft), "w", format="mp4", options=options) as out,
    ):
        copy, origin = out.add_stream_from_template(stream), None
        for packet in container.demux(stream):
            if packet.pts is not None:
                origin = packet.pts if origin is None else origin
                packet.pts, packet.dts, packet.stream = (
                    packet.pts - origin,
                    None if packet.dts is None else packet.dts - origin,
                    copy,
                )
                out.mux(packet)
