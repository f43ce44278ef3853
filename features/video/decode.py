"""Decoding a video into five pictures a second, by presentation time, one at a time."""

import errno
import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

import av
import av.filter
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream
from numpy.typing import NDArray

from throughball.errors import InputError
from throughball.features.video.colour import RgbConverter
from throughball.features.video.container import (
    MAX_STEP_FORWARD_S,
    SpliceClock,
    check_length,
    check_size,
    container_name,
    open_video,
    player_zero_s,
    probe,
)
from throughball.features.video.display import Display
from throughball.features.video.picture import FPS, working_size

_EARLY_S = 0.015  # a picture this little before its sample time still counts as on time
_LOOKAHEAD = 20  # packets; H.264 and HEVC reorder by at most 16
_RUN_UP_S = 1.0  # decoded before the frame at which a decode resumes, for the deinterlacer
_MAX_DAMAGED_SHARE = 0.05
_MAX_LOST_END_S = 5.0


@dataclass(frozen=True)
class Sample:
    """Frame `frame` stands for time `frame / FPS`; `picture_s` is when its picture is really shown."""

    frame: int
    picture_s: float
    pixels: NDArray[np.uint8]
    """RGB, (height, width, 3), upright, at the working size."""


class Decoder:
    """Gives a video's samples, or its every picture. Times are video time, which is 0 at the first whole picture.

    A fault of the file is raised as an InputError that names it, and a fault of the machine as an OSError.
    """

    def __init__(self, path: Path, threads: int = 1, *, skip_unneeded: bool = True) -> None:
        self.path = path
        self.duration_s = probe(path)
        """How long the picture plays: an estimate, which is exact once decoding has ended."""
        self.size = (0, 0)
        """The picture's width and height as displayed, once decoding has begun."""
        self.player_offset_s = 0.0
        """The time that a player shows at the first picture, once decoding has begun."""
        self._threads = threads
        self._skip_unneeded = skip_unneeded
        self._converter = RgbConverter()

    def __iter__(self) -> Iterator[Sample]:
        return self.samples(0)

    def samples(self, first: int) -> Iterator[Sample]:
        """Yield the samples from frame `first` on, the same as in a decode from the start.

        MP4 and Matroska files aren't decoded up to there.
        """
        return (sample for sample in self._samples(first / FPS - _RUN_UP_S) if sample.frame >= first)

    def every_picture(self, most_rows: float = math.inf) -> Iterator[tuple[float, NDArray[np.uint8]]]:
        """Yield each picture's time and RGB pixels, at the video's own rate, and at its own size up to `most_rows`."""
        for time_s, picture, display in self._timed_pictures(from_s=0, skip_unneeded=False):
            width, height = display.size
            rows = int(min(height, most_rows))
            yield time_s, self._pixels(picture, display, (round(width * rows / height), rows))

    def _samples(self, from_s: float) -> Iterator[Sample]:
        last = None
        for time_s, picture, display in self._timed_pictures(from_s, self._skip_unneeded):
            frame = _frame_at(time_s)
            if last and frame <= last.frame:
                continue
            while last and last.frame + 1 < frame:  # the picture stays on screen through a gap
                last = replace(last, frame=last.frame + 1)
                yield last
            last = Sample(frame, time_s, self._pixels(picture, display, working_size(*display.size)))
            yield last

    def _timed_pictures(self, from_s: float, skip_unneeded: bool) -> Iterator[tuple[float, av.VideoFrame, Display]]:
        """Yield the pictures with their times, from `from_s` or earlier, and note the video's facts on the way."""
        with open_video(self.path) as (container, stream):
            reader = _PictureReader(self.path, container, stream, self._threads, skip_unneeded)
            first, pictures = reader.start()
            display, clock = Display.of(first, stream), SpliceClock(container)
            check_size(self.path, *display.size)
            self.size, self.player_offset_s = display.size, reader.player_offset_s(first)
            first_s, end_s = first.time or 0.0, 0.0
            if from_s > 0 and container_name(container) in ("mov", "matroska") and stream.time_base:
                container.seek(int((first_s + from_s) / stream.time_base), stream=stream)
                pictures = reader.pictures()
            for picture in _deinterlaced(pictures, stream):
                time_s = clock.advance(picture.time) - first_s
                reader.origin_s = None if picture.time is None else picture.time - time_s
                check_length(self.path, time_s)
                end_s = max(end_s, time_s + float(picture.duration * (picture.time_base or 0)))
                yield time_s, picture, display
        if end_s < self.duration_s * (1 - _MAX_DAMAGED_SHARE) - _MAX_LOST_END_S:
            raise InputError(f"{self.path}: damaged video: {end_s:.1f} s of {self.duration_s:.1f} s can be decoded")
        self.duration_s = end_s

    def _pixels(self, picture: av.VideoFrame, display: Display, size: tuple[int, int]) -> NDArray[np.uint8]:
        try:
            return display.upright(self._converter.convert(picture, *display.stored_size(*size)))
        except av.FFmpegError as error:
            _raise_if_out_of_resources(self.path, error)
            raise InputError(f"{self.path}: its pictures, in {picture.format.name}, can't be made RGB") from error


def player_offset_s(path: Path) -> float:
    """Return the time that a player shows at a video's first picture. Only that picture is decoded."""
    with open_video(path) as (container, stream):
        reader = _PictureReader(path, container, stream, threads=1, skip_unneeded=False)
        return reader.player_offset_s(reader.start()[0])


class _PictureReader:
    """Turns an open video's packets into whole pictures, in display order."""

    def __init__(
        self, path: Path, container: InputContainer, stream: VideoStream, threads: int, skip_unneeded: bool
    ) -> None:
        self.origin_s: float | None = None
        """The time stamp of video time zero, which moves at a splice. No picture is skipped until it is set."""
        self._path, self._container, self._stream = path, container, stream
        self._is_avi = container_name(container) == "avi"
        self._skip_unneeded = skip_unneeded and stream.cctx.name in ("h264", "hevc") and not self._is_avi
        self._lead_in = SpliceClock(container)
        """It follows the packets up to the first picture."""
        self._has_started = False
        # Before a key picture, most decoders paint on grey. H.264's waits, and knows more ways in than packets show.
        self._has_key = stream.cctx.name == "h264"
        stream.cctx.thread_type, stream.cctx.thread_count = "AUTO", threads

    def start(self) -> tuple[av.VideoFrame, Iterator[av.VideoFrame]]:
        """Return the first picture, and all the pictures from it on."""
        pictures = self.pictures()
        if (first := next(pictures, None)) is None:
            raise InputError(f"{self._path}: damaged video: none of its pictures can be decoded")
        return first, chain([first], pictures)

    def player_offset_s(self, first: av.VideoFrame) -> float:
        """Return how much sound, or how many pictures that can't be decoded, a player plays before the first one."""
        if first.time is None:
            return 0.0
        return round(max(first.time + self._lead_in.shift_s - player_zero_s(self._container, self._stream), 0.0), 6)

    def pictures(self) -> Iterator[av.VideoFrame]:
        """Yield the pictures from where the container stands, without those that no sample and no picture needs."""
        packets = damaged = 0
        for packet, is_needed in self._marked_packets():
            self._stream.cctx.skip_frame = "DEFAULT" if is_needed else "NONREF"
            packets += 1
            try:
                pictures = packet.decode()
            except av.FFmpegError as error:
                _raise_if_out_of_resources(self._path, error)
                damaged += 1
                continue
            for picture in pictures:
                if not self._has_started:  # what came before the first picture is junk, not damage
                    self._has_started, packets, damaged = True, 0, 0
                self._skip_unneeded = self._skip_unneeded and not picture.interlaced_frame
                # AVI stores no display times: a picture is due when the packet that releases it is.
                picture.pts = picture.dts if self._is_avi else picture.best_effort_timestamp
                yield picture
        if damaged > packets * _MAX_DAMAGED_SHARE + _LOOKAHEAD:
            raise InputError(f"{self._path}: damaged video: {damaged} of {packets} pictures can't be decoded")

    def _marked_packets(self) -> Iterator[tuple["av.Packet[VideoStream]", bool]]:
        """Yield each packet, and whether its picture may be a sample. The packets that follow it tell."""
        waiting: deque[av.Packet[VideoStream]] = deque()
        stamps_s: deque[float] = deque(maxlen=2 * _LOOKAHEAD)
        for arriving in self._container.demux(self._stream):
            waiting.append(arriving)
            if arriving.pts is not None:
                stamps_s.append(arriving.pts * float(arriving.time_base))
            if len(waiting) > _LOOKAHEAD and self._admits(packet := waiting.popleft()):
                yield packet, not (self._skip_unneeded and self._follows_a_sample(packet, stamps_s))
        # The last pictures are all decoded, since they give the duration. The very last packet empties the decoder.
        yield from ((packet, True) for packet in waiting if packet is waiting[-1] or self._admits(packet))

    def _admits(self, packet: "av.Packet[VideoStream]") -> bool:
        """Say whether a packet goes to the decoder: none before the first key picture, and no empty one."""
        if not self._has_started and packet.dts is not None:
            self._lead_in.advance(packet.dts * float(packet.time_base))
        self._has_key = self._has_key or packet.is_keyframe
        return self._has_key and packet.size > 0

    def _follows_a_sample(self, packet: "av.Packet[VideoStream]", stamps_s: deque[float]) -> bool:
        """Say whether another picture is shown earlier in the same frame, and so is that frame's sample."""
        if self.origin_s is None or packet.pts is None:
            return False
        if max(stamps_s) - min(stamps_s) > MAX_STEP_FORWARD_S:  # a splice is near, and with it a new origin
            return False
        stamp_s = packet.pts * float(packet.time_base)
        frame_start_s = self.origin_s + _frame_at(stamp_s - self.origin_s) / FPS - _EARLY_S
        return any(frame_start_s + 1e-6 < other_s < stamp_s for other_s in stamps_s)


def _raise_if_out_of_resources(path: Path, error: av.FFmpegError) -> None:
    """Raise as the machine's fault an error that says there is no memory, or no thread, for a picture."""
    if error.errno in (errno.ENOMEM, errno.EAGAIN):
        raise OSError(error.errno, error.strerror, str(path)) from error


def _frame_at(time_s: float) -> int:
    return math.floor((time_s + _EARLY_S) * FPS)


def _deinterlaced(pictures: Iterator[av.VideoFrame], stream: VideoStream) -> Iterator[av.VideoFrame]:
    """Send each run of interlaced pictures through yadif, since combing would split a fast ball in two."""
    for (interlaced, width, height, layout), run in groupby(
        pictures, lambda picture: (picture.interlaced_frame, picture.width, picture.height, picture.format.name)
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
