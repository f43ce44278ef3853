"""Two signs that a video file was cut short: it holds less than its header declares, or it ends inside a unit.

A unit is what a container is a chain of: an MP4 box, a Matroska element, a packet of a stream. Each starts with a
header that gives its length.
"""

from collections.abc import Callable
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

_SLACK_S = 1.5
_LONGEST_HEADER_BYTES = 27 + 255  # Ogg's
_TRANSPORT_PACKET_BYTES = (188, 192, 204)  # plain, with a time code (M2TS), and with error correction
_AVI_UNKNOWN_FRAMES = 2**30  # FFmpeg's placeholder when it can't go back to the header
_MP4_BOXES = {b"ftyp", b"styp", b"moov", b"moof", b"mdat", b"sidx", b"free", b"skip", b"wide", b"uuid", b"meta"}
_MATROSKA_IDS = (
    *(b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67", b"\x11\x4d\x9b\x74"),  # EBML, Segment, SeekHead
    *(b"\x15\x49\xa9\x66", b"\x16\x54\xae\x6b", b"\x12\x54\xc3\x67"),  # Info, Tracks, Tags
    *(b"\x10\x43\xa7\x70", b"\x19\x41\xa4\x69", b"\x1c\x53\xbb\x6b"),  # Chapters, Attachments, Cues
    *(b"\x1f\x43\xb6\x75", b"\xe7", b"\xa3", b"\xa0", b"\xec"),  # Cluster, Timestamp, SimpleBlock, BlockGroup, Void
)
_ASF_GUID_END = bytes.fromhex("26b2758e66cf11a6d900aa0062ce6c")  # shared by the header object and the data object
_FLV_TAG_TYPES = (8, 9, 18)  # sound, picture, script


def lacks_declared_pictures(name: str, container: InputContainer, stream: VideoStream, last_stamp_s: float) -> bool:
    """Say whether the header of a container called `name` promises more than packets up to `last_stamp_s`."""
    tick_s = float(stream.time_base or 0)
    match name:
        case "mov" if len(stream.index_entries) > stream.frames:  # the header counts no pictures of fragments
            declared_s = (stream.duration or 0) * tick_s
        case "mov":  # A trimmed MP4 declares more time than it plays, so its index is checked instead.
            file_bytes = container.size or 0
            return any(entry.pos + entry.size > file_bytes for entry in stream.index_entries)
        case "avi":  # FFmpeg rescales a short file's duration, but leaves the header's frame count.
            declared_s = stream.frames % _AVI_UNKNOWN_FRAMES * tick_s
        case "asf" | "mxf" if container.duration_estimation_method == "stream":
            declared_s = (stream.duration or 0) * tick_s
        case "matroska" | "flv" if container.duration_estimation_method == "stream":
            declared_s = (container.duration or 0) / av.time_base
        case _:  # The duration is FFmpeg's own estimate.
            return False
    return declared_s > last_stamp_s + _SLACK_S


def ends_inside_a_unit(name: str, path: Path, last_packet_position: int) -> bool:
    """Say whether the last unit of a container called `name` reaches past the end of the file."""
    file_bytes = path.stat().st_size
    if name == "mpegts":
        return all((file_bytes - last_packet_position) % size for size in _TRANSPORT_PACKET_BYTES)
    unit_bytes = _FROM_THE_TOP.get(name) or _FROM_THE_LAST_PACKET[name]
    position = 0 if name in _FROM_THE_TOP else last_packet_position
    with path.open("rb") as file:
        while position < file_bytes:
            file.seek(position)
            length = unit_bytes(file.read(_LONGEST_HEADER_BYTES).ljust(_LONGEST_HEADER_BYTES, b"\0"))
            if not length:  # padding, a maker's trailer, or a unit that runs to wherever the file ends
                return False
            position += length
    return position > file_bytes


# Each of these takes the bytes from a unit's start, and returns the distance to the next unit, or None if unknown.


def _mp4_box_bytes(header: bytes) -> int | None:
    if header[4:8] not in _MP4_BOXES:
        return None
    length = int.from_bytes(header[:4])
    return int.from_bytes(header[8:16]) if length == 1 else length


def _matroska_element_bytes(header: bytes) -> int | None:
    element_id = next((known for known in _MATROSKA_IDS if header.startswith(known)), None)
    if element_id is None or not header[len(element_id)]:
        return None
    size_bytes = 9 - header[len(element_id)].bit_length()  # one more than the leading zero bits
    header_bytes, unknown = len(element_id) + size_bytes, 2 ** (7 * size_bytes) - 1
    size = int.from_bytes(header[len(element_id) : header_bytes]) & unknown
    return header_bytes if size == unknown else header_bytes + size  # a live recording's children are walked instead


def _avi_chunk_bytes(header: bytes) -> int | None:
    size = int.from_bytes(header[4:8], "little")
    return 8 + size if header.startswith(b"RIFF") and size != 2**32 - 1 else None


def _asf_object_bytes(header: bytes) -> int | None:
    return int.from_bytes(header[16:24], "little") if header[1:16] == _ASF_GUID_END else None


def _mxf_klv_bytes(header: bytes) -> int | None:
    if not header.startswith(b"\x06\x0e\x2b\x34"):
        return None
    if header[16] < 0x80:  # a short length stands here; a long one in as many further bytes as this says
        return 17 + header[16]
    header_bytes = 17 + header[16] - 0x80
    return header_bytes + int.from_bytes(header[17:header_bytes])


def _flv_tag_bytes(header: bytes) -> int | None:
    return 11 + int.from_bytes(header[1:4]) + 4 if header[0] in _FLV_TAG_TYPES else None


def _program_stream_packet_bytes(header: bytes) -> int | None:
    if not header.startswith(b"\0\0\1") or header[3] < 0xBA:
        return None
    if header[3] == 0xBA:  # a pack header: MPEG-2's, with its stuffing, or MPEG-1's
        return 14 + header[13] % 8 if header[4] & 0x40 else 12
    return 6 + int.from_bytes(header[4:6])


def _ogg_page_bytes(header: bytes) -> int | None:
    header_bytes = 27 + header[26]
    return header_bytes + sum(header[27:header_bytes]) if header.startswith(b"OggS") else None


_UnitBytes = Callable[[bytes], int | None]
# One unit may hold many packets, so the walk starts at the top of the file.
_FROM_THE_TOP: dict[str, _UnitBytes] = {
    "mov": _mp4_box_bytes,
    "matroska": _matroska_element_bytes,
    "avi": _avi_chunk_bytes,
    "asf": _asf_object_bytes,
    "mxf": _mxf_klv_bytes,
}
# Each packet is a unit, so the walk starts at the last one that FFmpeg found.
_FROM_THE_LAST_PACKET: dict[str, _UnitBytes] = {
    "flv": _flv_tag_bytes,
    "mpeg": _program_stream_packet_bytes,
    "ogg": _ogg_page_bytes,
}
