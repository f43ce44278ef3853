"""Opening a video file, and what its packets say before any picture is decoded."""

import errno
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from throughball.errors import InputError
from throughball.features.video.truncation import ends_inside_a_unit, lacks_declared_pictures
from throughball.plumbing.files import reading

MAX_HOURS = 12
MIN_SIDE_PX = 16
MAX_PIXELS = 8192 * 4320
MAX_ASPECT = 8
# Playlists and concat scripts can name other files and URLs, so only plain containers are opened.
_OPTIONS = {"format_whitelist": "mov,matroska,mpegts,avi,mpeg,flv,asf,mxf,ogg", "protocol_whitelist": "file"}
# FFmpeg looks at a file's first 5 MB for the picture's size, and a capture's first key picture may come later.
_LONG_SEARCH = {"probesize": str(256 * 2**20), "analyzeduration": str(10 * 60 * av.time_base)}
_BUFFER_BYTES = 2**18
# No file's content makes FFmpeg report these. A bad one does give EIO, ENOTSUP, and ENOMEM for an absurd count.
_OUT_OF_RESOURCES = {errno.EAGAIN, errno.EMFILE, errno.ENFILE, errno.ENOSPC, errno.EDQUOT}
MAX_STEP_BACK_S, MAX_STEP_FORWARD_S = 1, 10  # a longer jump of the time stamps is a splice
_MAX_PICTURE_S = 0.1


class SpliceClock:
    """Turns time stamps into times that run on across a splice, where a broadcast stream restarts its stamps."""

    def __init__(self, container: InputContainer) -> None:
        self.shift_s = 0.0
        """What the splices so far add to a time stamp."""
        self._has_splices = container_name(container) in ("mpegts", "mpeg")
        self._last_s: float | None = None
        self._step_s = 1 / 25

    def advance(self, stamp_s: float | None) -> float:
        """Return the time of the next picture or packet. One without a stamp comes a usual step after the last."""
        expected_s = 0.0 if self._last_s is None else self._last_s + self._step_s
        time_s = expected_s if stamp_s is None else stamp_s + self.shift_s
        if self._last_s is not None:
            step_s = time_s - self._last_s
            if self._has_splices and not -MAX_STEP_BACK_S < step_s < MAX_STEP_FORWARD_S:
                self.shift_s += expected_s - time_s
                time_s = expected_s
            elif 0 < step_s < _MAX_PICTURE_S:
                self._step_s = step_s
        self._last_s = time_s
        return time_s


class _VideoFile(io.FileIO):
    """The file that FFmpeg reads through, so that a failing disk is told from a bad file.

    Left to itself, FFmpeg takes some read errors for the file's end, and reports some bad files as I/O errors.
    """

    read_error: OSError | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        if self.read_error:  # FFmpeg tries again, and PyAV prints every exception but the one that it raises
            return b""
        try:
            return super().read(size)
        except OSError as error:
            self.read_error = OSError(error.errno, error.strerror, self.name)
            raise self.read_error from error

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        try:
            return super().seek(offset, whence)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            return -errno.EINVAL  # a damaged index points where no file reaches


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Yield the file's container and its largest video stream.

    Here and in the block, a fault of the file is raised as an InputError that names it, and a fault of the machine as
    an OSError.
    """
    with reading(path):
        if path.stat().st_size == 0:
            raise InputError(f"{path}: the file is empty")
        file = _VideoFile(str(path))
    with file:
        with _blaming(file, "not a video, or cut short before its index"):
            container = _open_container(file)
        with container, _blaming(file, "damaged video"):
            if not (streams := _video_streams(container)):
                raise InputError(f"{path}: has no video track that can be decoded")
            stream = max(streams, key=lambda stream: stream.cctx.width * stream.cctx.height)
            if not stream.cctx.width:
                raise InputError(f"{path}: holds no whole picture; it may be cut short, damaged or encrypted")
            check_size(path, stream.cctx.width, stream.cctx.height)
            yield container, stream


@contextmanager
def _blaming(file: _VideoFile, fault: str) -> Iterator[None]:
    """Raise an error of FFmpeg as the machine's where it is, and otherwise as the file's `fault`."""
    try:
        yield
    except av.FFmpegError as error:
        if error.errno in _OUT_OF_RESOURCES:
            raise OSError(error.errno, error.strerror, file.name) from error
        raise InputError(f"{file.name}: {fault} ({error.strerror})") from error
    finally:
        if file.read_error:  # whatever else went wrong, or seemed to go well, followed from this
            raise file.read_error


def _open_container(file: _VideoFile) -> InputContainer:
    container = av.open(file, "r", container_options=_OPTIONS, buffer_size=_BUFFER_BYTES)
    streams = _video_streams(container)
    if streams and all(stream.cctx.width and stream.cctx.format for stream in streams):
        return container
    container.close()
    file.seek(0)
    return av.open(file, "r", container_options=_OPTIONS | _LONG_SEARCH, buffer_size=_BUFFER_BYTES)


def _video_streams(container: InputContainer) -> list[VideoStream]:
    """Return the video streams that have a decoder, without cover pictures."""
    cover = av.stream.Disposition.attached_pic
    return [stream for stream in container.streams.video if stream.codec_context and not stream.disposition & cover]


def container_name(container: InputContainer) -> str:
    """Return FFmpeg's name for the container: `mov` stands for MP4 too, `matroska` for WebM, and `asf` for WMV."""
    return container.format.name.split(",")[0]


def check_size(path: Path, width: int, height: int) -> None:
    shorter, longer = sorted((width, height))
    if shorter < MIN_SIDE_PX or width * height > MAX_PIXELS or longer > MAX_ASPECT * shorter:
        raise InputError(
            f"{path}: the picture is {width}×{height}; expected 16×16 to 8192×4320, at most {MAX_ASPECT} to 1"
        )


def check_length(path: Path, seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise InputError(f"{path}: longer than the limit of {MAX_HOURS} hours; split it")


def player_zero_s(container: InputContainer, stream: VideoStream) -> float:
    """Return the time stamp at which a player's timeline starts: that of the earliest sound or picture."""
    # Each channel in a capture of several has its own clock.
    channel = [own for program in container.programs if stream in program.streams for own in program.streams]
    starts_s = [
        float(own.start_time * own.time_base)
        for own in channel
        if own.type in ("video", "audio") and own.start_time is not None and own.time_base
    ]
    start_s = min(starts_s, default=(container.start_time or 0) / av.time_base)
    # These put a sound encoder's warm-up before zero, where it isn't played.
    return max(start_s, 0) if container_name(container) in ("mov", "matroska") else start_s


def probe(path: Path) -> float:
    """Return the seconds from the first key picture to the end, and refuse a truncated file. Nothing is decoded."""
    with open_video(path) as (container, stream):
        clock, first_s, end_s, has_key = SpliceClock(container), None, 0.0, False
        last_stamp_s, last_position = 0.0, 0
        for packet in container.demux():
            stamp = packet.dts if packet.dts is not None else packet.pts
            if stamp is None or not packet.time_base:
                continue
            stamp_s, length_s = float(stamp * packet.time_base), float((packet.duration or 0) * packet.time_base)
            last_stamp_s, last_position = max(last_stamp_s, stamp_s + length_s), max(last_position, packet.pos or 0)
            if packet.stream_index != stream.index:
                continue
            if packet.is_keyframe and not has_key:
                first_s, has_key = None, True
            if not packet.is_discard:
                end_s = clock.advance(stamp_s) + length_s
                first_s = end_s - length_s if first_s is None else first_s
                check_length(path, end_s - first_s)
        if first_s is None:
            raise InputError(f"{path}: holds no pictures; it may have been cut short")
        name = container_name(container)
        if lacks_declared_pictures(name, container, stream, last_stamp_s) or ends_inside_a_unit(
            name, path, last_position
        ):
            raise InputError(
                f"{path}: truncated after {end_s - first_s:.1f} s. Copy it again, "
                "or keep what is there with `ffmpeg -i IN -c copy OUT.mkv`"
            )
        return end_s - first_s
