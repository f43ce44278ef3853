"""Opening a video file, and checking from its packets alone that it is whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from throughball.errors import InputError, is_machine_fault
from throughball.plumbing.files import reading

MAX_HOURS = 12
MAX_PIXELS = 8192 * 4320
MAX_ASPECT = 8
# Playlists and concat scripts can name other files and URLs, so only plain containers are opened.
_OPTIONS = {"format_whitelist": "mov,matroska,mpegts,avi,mpeg,flv,asf,mxf,ogg", "protocol_whitelist": "file"}
_SLACK_S = 1.5
_LEAST_BYTES = 10**6


class Clock:
    """Broadcast streams restart their time stamps at a splice; this carries the time on across it."""

    def __init__(self, container: InputContainer) -> None:
        self._splices = container.format.name in ("mpegts", "mpeg")
        self._last: float | None = None
        self._step = 0.04
        self._shift = 0.0

    def __call__(self, stamp_s: float | None) -> float:
        expected = 0.0 if self._last is None else self._last + self._step
        time_s = expected if stamp_s is None else stamp_s + self._shift
        if self._last is not None:
            if self._splices and not -1 < time_s - self._last < 10:
                self._shift += expected - time_s
                time_s = expected
            elif 0 < time_s - self._last < 0.1:
                self._step = time_s - self._last
        self._last = time_s
        return time_s


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        with reading(path):
            if path.stat().st_size == 0:
                raise InputError(f"{path}: the file is empty")
            container = av.open(str(path.absolute()), container_options=_OPTIONS)
    except av.FFmpegError as error:
        if (
            is_machine_fault(error) and path.stat().st_size > _LEAST_BYTES
        ):  # FFmpeg calls a tiny file's end an I/O error
            raise
        raise InputError(f"{path}: not a video, or cut short before its index") from error
    with container:
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in container.streams.video if s.codec_context and not s.disposition & cover]
        if not streams:
            raise InputError(f"{path}: has no video track that can be decoded")
        stream = max(streams, key=lambda s: s.cctx.width * s.cctx.height)
        check_size(path, stream.cctx.width, stream.cctx.height)
        try:
            yield container, stream
        except av.FFmpegError as error:
            raise InputError(f"{path}: damaged video: {error.strerror}") from error


def check_size(path: Path, width: int, height: int) -> None:
    if min(width, height) < 16 or width * height > MAX_PIXELS or max(width, height) > MAX_ASPECT * min(width, height):
        raise InputError(
            f"{path}: the picture is {width}×{height}; expected 16×16 to 8192×4320, at most {MAX_ASPECT} to 1"
        )


def check_length(path: Path, seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"{path}: longer than the limit of {MAX_HOURS} hours; split it")


def probe(path: Path) -> float:
    """The duration by the packets' times. Nothing is decoded, so a truncated file is refused at once."""
    with open_video(path) as (container, stream):
        clock, first_s, end_s, any_end_s, position = Clock(container), None, 0.0, 0.0, 0
        for packet in container.demux():
            stamp = packet.dts if packet.dts is not None else packet.pts
            if stamp is None or packet.time_base is None:
                continue
            stamp_s, length_s = float(stamp * packet.time_base), float((packet.duration or 0) * packet.time_base)
            any_end_s, position = max(any_end_s, stamp_s + length_s), packet.pos or position
            if packet.stream_index == stream.index and not packet.is_discard:
                end_s = clock(stamp_s) + length_s
                first_s = end_s - length_s if first_s is None else first_s
                check_length(path, end_s - first_s)
        if first_s is None:
            raise InputError(f"{path}: holds no pictures; it may have been cut short")
        if _is_cut_short(container, stream, any_end_s, position):
            raise InputError(
                f"{path}: truncated after {end_s - first_s:.1f} s. Copy it again, "
                "or keep what is there with `ffmpeg -i IN -c copy OUT.mkv`"
            )
        return end_s - first_s


def _is_cut_short(container: InputContainer, stream: VideoStream, end_s: float, position: int) -> bool:
    file_size = container.size or 0
    match container.format.name.split(",")[0]:
        case "mov":  # A trimmed MP4 declares more time than it plays, so its index is checked instead.
            return any(entry.pos + entry.size > file_size for entry in stream.index_entries)
        case "avi":  # FFmpeg rescales a short file's duration, but leaves the header's frame count.
            return stream.frames * float(stream.time_base or 0) > end_s + _SLACK_S
        case "mpegts":  # No length is declared; a cut shows only when it falls inside a packet.
            return all((file_size - position) % size for size in (188, 192, 204))
        case "matroska":
            return (container.duration or 0) / av.time_base > end_s + _SLACK_S
    return False
