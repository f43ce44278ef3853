"""Five pictures a second, by presentation time, one at a time."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

import av
import av.filter
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream
from numpy.typing import NDArray

from throughball.errors import InputError
from throughball.features.video.container import Clock, check_length, check_size, open_video, probe
from throughball.features.video.picture import FPS, working_size

_EARLY_S = 0.015  # a picture this little before its sample time still counts as on time
_LOOKAHEAD = 20  # packets; H.264 and HEVC reorder by at most 16
_MAX_DAMAGED_SHARE = 0.05


@dataclass(frozen=True)
class Sample:
    """Frame `frame` stands for time `frame / FPS`; `picture_s` is when its picture is really shown."""

    frame: int
    picture_s: float
    pixels: NDArray[np.uint8]
    """RGB, (height, width, 3), upright, at the working size."""


class Decoder:
    """Iterate once for the samples. After that `size` is the picture's displayed size and `duration_s` is exact."""

    def __init__(self, path: Path, threads: int = 1, *, skip_unneeded: bool = True) -> None:
        self.path = path
        self.duration_s = probe(path)
        self.size = (0, 0)
        self.player_offset_s = 0.0
        self._threads = threads
        self._skip = skip_unneeded
        self._origin_s: float | None = None
        """The time stamp of video time zero. It moves at a splice."""
        self._scaler, self._to_rgb = VideoReformatter(), VideoReformatter()

    def __iter__(self) -> Iterator[Sample]:
        return self.samples(0)

    def samples(self, first: int) -> Iterator[Sample]:
        """From frame `first` on, the same as from the start. MP4 and Matroska files aren't decoded up to there."""
        return (sample for sample in self._samples(first / FPS - 1) if sample.frame >= first)

    def _samples(self, from_s: float) -> Iterator[Sample]:
        last = None
        for time_s, picture, stream in self._timed_pictures(from_s):
            if last and _slot(time_s) <= last.frame:
                continue
            while last and last.frame + 1 < _slot(time_s):  # the picture stays on screen through a gap
                yield (last := replace(last, frame=last.frame + 1))
            yield (last := Sample(_slot(time_s), time_s, self._upright(picture, stream, working_size)))

    def every_picture(self, most_rows: float = math.inf) -> Iterator[tuple[float, NDArray[np.uint8]]]:
        """Instead of the samples: each picture's time and RGB pixels, at the video's own rate and size."""
        self._skip = False

        def sized(width: int, height: int) -> tuple[int, int]:
            return (width, height) if height <= most_rows else (round(width * most_rows / height), int(most_rows))

        for time_s, picture, stream in self._timed_pictures():
            yield time_s, self._upright(picture, stream, sized)

    def _timed_pictures(self, from_s: float = 0) -> Iterator[tuple[float, av.VideoFrame, VideoStream]]:
        with open_video(self.path) as (container, stream):
            clock, first_s, end_s = Clock(container), None, 0.0
            if from_s > 0 and container.format.name.split(",")[0] in ("mov", "matroska") and stream.time_base:
                first_s = next((picture.time for picture in self._pictures(container, stream)), None)
                container.seek(int(((first_s or 0) + from_s) / stream.time_base), stream=stream)
            for picture in _deinterlaced(self._pictures(container, stream), stream):
                stamp_s = picture.time
                shown_s = clock(stamp_s)
                first_s = shown_s if first_s is None else first_s
                time_s = shown_s - first_s
                self._origin_s = None if stamp_s is None else stamp_s - time_s
                check_length(self.path, time_s)
                end_s = max(end_s, time_s + float(picture.duration * (picture.time_base or 0)))
                yield time_s, picture, stream
        if first_s is None or end_s < self.duration_s * (1 - _MAX_DAMAGED_SHARE) - 5:
            raise InputError(f"{self.path}: damaged video: {end_s:.1f} s of {self.duration_s:.1f} s can be decoded")
        self.duration_s = end_s

    def _pictures(self, container: InputContainer, stream: VideoStream) -> Iterator[av.VideoFrame]:
        """Decoded pictures in display order, without those that no sample and no other picture needs."""
        codec = stream.codec_context
        if not codec.is_open:
            codec.thread_type, codec.thread_count = "AUTO", self._threads
        # AVI stores no display times: a picture is due when the packet that releases it is.
        is_avi = container.format.name == "avi"
        skip = self._skip and codec.name in ("h264", "hevc") and not is_avi
        waiting: deque[av.Packet[VideoStream]] = deque()
        stamps: deque[float] = deque(maxlen=2 * _LOOKAHEAD)
        packets = damaged = 0
        for arriving in chain(container.demux(stream), [None]):
            if arriving is not None:
                waiting.append(arriving)
                if arriving.pts is not None:
                    stamps.append(arriving.pts * float(arriving.time_base))
            while len(waiting) > (0 if arriving is None else _LOOKAHEAD):
                packet = waiting.popleft()
                if not packet.size and (waiting or arriving is not None):
                    continue  # an empty packet would end the stream
                # The last pictures are all decoded, since they give the duration.
                unneeded = skip and arriving is not None and self._follows_a_sample(packet, stamps)
                codec.skip_frame = "NONREF" if unneeded else "DEFAULT"
                packets += 1
                try:
                    pictures = packet.decode()
                except av.InvalidDataError:
                    damaged += 1
                    continue
                for picture in pictures:
                    skip = skip and not picture.interlaced_frame
                    picture.pts = picture.dts if is_avi else picture.best_effort_timestamp
                    yield picture
        if damaged > packets * _MAX_DAMAGED_SHARE + _LOOKAHEAD:
            raise InputError(f"{self.path}: damaged video: {damaged} of {packets} pictures can't be decoded")

    def _follows_a_sample(self, packet: "av.Packet[VideoStream]", stamps: deque[float]) -> bool:
        if self._origin_s is None or packet.pts is None:
            return False
        stamp_s = packet.pts * float(packet.time_base)
        if max(stamps) - min(stamps) > 10:  # a splice is near, and with it a new origin
            return False
        opens_s = self._origin_s + _slot(stamp_s - self._origin_s) / FPS - _EARLY_S
        return any(opens_s + 1e-6 < other < stamp_s for other in stamps)

    def _upright(
        self, picture: av.VideoFrame, stream: VideoStream, sized: Callable[[int, int], tuple[int, int]]
    ) -> NDArray[np.uint8]:
        turns = round(picture.rotation / 90) % 4
        order = -1 if turns % 2 else 1
        if self.size == (0, 0):
            width = round(picture.width * (stream.sample_aspect_ratio or 1))
            check_size(self.path, width, picture.height)
            self.size = (picture.height, width) if turns % 2 else (width, picture.height)
        width, height = sized(*self.size)[::order]
        method = "AREA" if picture.height > height else "BICUBIC"
        # Scaling in YUV first leaves the colour conversion on its fast path, and makes it the same for every source.
        scaled = self._scaler.reformat(picture, width, height, "yuv420p", interpolation=method, threads=1)
        pixels = self._to_rgb.reformat(scaled, format="rgb24", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(pixels, turns), np.uint8)


def _slot(time_s: float) -> int:
    return math.floor((time_s + _EARLY_S) * FPS)


def _deinterlaced(pictures: Iterator[av.VideoFrame], stream: VideoStream) -> Iterator[av.VideoFrame]:
    """Runs of interlaced pictures go through yadif; combing would split a fast ball in two."""
    for (interlaced, width, height, layout), run in groupby(
        pictures, lambda p: (p.interlaced_frame, p.width, p.height, p.format.name)
    ):
        if not interlaced:
            yield from run
            continue
        graph = av.filter.Graph()
        source = graph.add_buffer(width=width, height=height, format=layout, time_base=stream.time_base)
        graph.link_nodes(source, graph.add("yadif"), graph.add("buffersink")).configure()
        for picture in chain(run, [None]):
            graph.vpush(picture)
            with suppress(av.BlockingIOError, av.EOFError):
                while True:
                    yield graph.vpull()
