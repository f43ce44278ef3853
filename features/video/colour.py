"""From a decoded picture with any colour tags to the ordinary RGB that the models know.

The tags are numbered by ITU-T H.273. PQ, HLG and ICtCp are defined by BT.2100, and HDR's white by BT.2408.
"""

from enum import IntEnum
from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc, VideoReformatter
from numpy.typing import NDArray


class Matrix(IntEnum):
    """The colour matrix: how Y and the two colour planes are made from R, G and B."""

    RGB = 0
    BT709 = 1
    UNSPECIFIED = 2
    FCC = 4
    BT470BG = 5
    BT601 = 6
    SMPTE240M = 7
    YCGCO = 8
    BT2020 = 9
    BT2020_CONSTANT_LUMINANCE = 10
    ICTCP = 14


# The shares of red and of blue in Y, for the matrices that FFmpeg's scaler knows.
_LUMA_SHARES = {
    Matrix.BT709: (0.2126, 0.0722),
    Matrix.FCC: (0.30, 0.11),
    Matrix.BT470BG: (0.299, 0.114),
    Matrix.BT601: (0.299, 0.114),
    Matrix.SMPTE240M: (0.212, 0.087),
    Matrix.BT2020: (0.2627, 0.0593),
}
_RGB_TO_YCGCO: NDArray[np.float64] = np.array([[1, 2, 1], [-1, 2, -1], [2, 0, -2]]) / 4
_RGB_TO_LMS = np.array([[1688, 2146, 262], [683, 2951, 462], [99, 309, 3688]]) / 4096
_LMS_TO_ICTCP: dict[int, NDArray[np.float64]] = {
    ColorTrc.SMPTE2084: np.array([[2048, 2048, 0], [6610, -13613, 7003], [17933, -17390, -543]]) / 4096,
    ColorTrc.ARIB_STD_B67: np.array([[2048, 2048, 0], [3625, -7465, 3840], [9500, -9212, -288]]) / 4096,
}
_HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)  # PQ and HLG

# The chromaticities (x, y) of red, green and blue. The primaries of older television are near enough to BT.709's.
_BT709_GAMUT = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
_P3_GAMUT = ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
_WIDE_GAMUTS: dict[int, tuple[tuple[float, float], ...]] = {
    ColorPrimaries.BT2020: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    ColorPrimaries.SMPTE431: _P3_GAMUT,
    ColorPrimaries.SMPTE432: _P3_GAMUT,
}
_D65_WHITE = (0.3127, 0.3290)

_SDR_GAMMA = 2.4
_HDR_WHITE_NITS, _HLG_PEAK_NITS, _PQ_PEAK_NITS = 203, 1000, 10_000
_HLG_SYSTEM_GAMMA = 1.2
# As shares of white's light. A median of 0.22 is the grey level 136, which is a well-lit pitch in SDR.
_BRIGHTEST_MIDDLE, _KNEE = 0.22, 0.75
_MAX_SD_ROWS = 576
_LEAST_PITCH_SHARE = 0.25
_TOP_LEVEL = 2**16 - 1


class RgbConverter:
    """Scales pictures and converts their colours. One is kept for a video, since setting up the scaler is slow."""

    def __init__(self) -> None:
        self._scaler, self._to_rgb = VideoReformatter(), VideoReformatter()

    def convert(self, picture: av.VideoFrame, width: int, height: int) -> NDArray[np.uint8]:
        """Return the picture as RGB of shape (height, width, 3), with BT.709's primaries and no HDR."""
        matrix, transfer, primaries = _matrix_of(picture), picture.color_trc, _primaries_of(picture)
        # The scaler refuses tags that it doesn't know, even where it only resizes.
        picture.colorspace = Matrix.BT709 if matrix in (Matrix.YCGCO, Matrix.ICTCP) else matrix
        if picture.color_range != ColorRange.JPEG:
            picture.color_range = min(picture.color_range, ColorRange.MPEG)
        method = "AREA" if picture.height > height else "BICUBIC"
        if picture.colorspace == matrix and transfer not in _HDR_TRANSFERS and primaries not in _WIDE_GAMUTS:
            # Scaling in YUV first leaves the conversion on its fast path, and makes it the same for every source.
            scaled = self._scaler.reformat(picture, width, height, "yuv420p", interpolation=method, threads=1)
            return np.asarray(self._to_rgb.reformat(scaled, format="rgb24", threads=1).to_ndarray(), np.uint8)
        scaled = self._scaler.reformat(
            picture, width, height, "yuv444p16le", interpolation=method, dst_color_range=ColorRange.MPEG, threads=1
        )
        planes = cv2.merge([_plane(scaled, number) for number in range(3)])
        light = _light(np.asarray(planes, np.uint16), matrix, transfer, primaries)
        if transfer in _HDR_TRANSFERS:
            light = _tone_mapped(light)
        return np.asarray(_sdr_levels().take((light.clip(0, 1) * _TOP_LEVEL).astype(np.uint16)), np.uint8)


def _matrix_of(picture: av.VideoFrame) -> Matrix:
    """Return the tagged matrix or, for a reserved, unknown or impossible one, what such a picture usually has."""
    tag, is_hdr = picture.colorspace, picture.color_trc in _HDR_TRANSFERS
    if tag in _LUMA_SHARES or (tag == Matrix.ICTCP and is_hdr) or (tag == Matrix.YCGCO and not _shows_grass(picture)):
        return Matrix(tag)
    if tag == Matrix.BT2020_CONSTANT_LUMINANCE or _primaries_of(picture) == ColorPrimaries.BT2020:
        return Matrix.BT2020
    if tag == Matrix.UNSPECIFIED or picture.format.is_rgb or picture.height <= _MAX_SD_ROWS:
        return Matrix.BT601  # FFmpeg's own assumption
    return Matrix.BT709


def _primaries_of(picture: av.VideoFrame) -> int:
    if picture.color_primaries == ColorPrimaries.UNSPECIFIED and picture.color_trc in _HDR_TRANSFERS:
        return ColorPrimaries.BT2020
    return picture.color_primaries


def _shows_grass(picture: av.VideoFrame) -> bool:
    """Say whether much of the picture is green when it is read as ordinary YCbCr.

    Some encoders write the tag YCgCo without converting to it. Taken at their word, they show a purple pitch.
    """
    tag, picture.colorspace = picture.colorspace, Matrix.BT709
    red, green, blue = picture.reformat(32, 18, "rgb24").to_ndarray().astype(int).transpose(2, 0, 1)
    picture.colorspace = tag
    return bool(np.mean(green > np.maximum(red, blue) + 5) > _LEAST_PITCH_SHARE)


def _plane(picture: av.VideoFrame, number: int) -> NDArray[np.uint16]:
    rows = np.frombuffer(memoryview(picture.planes[number]), "<u2").reshape(picture.height, -1)
    return rows[:, : picture.width]


def _light(planes: NDArray[np.uint16], matrix: Matrix, transfer: int, primaries: int) -> NDArray[np.float32]:
    """Turn limited-range planes, (height, width, 3), into linear RGB with BT.709's primaries, where white is 1."""
    zero, span = np.array([16, 128, 128]) * 256, np.array([219, 224, 224]) * 256
    to_signal = np.linalg.inv(_encoding_matrix(matrix, transfer)) / span * _TOP_LEVEL
    signal = np.asarray(cv2.transform(planes, np.column_stack([to_signal, -to_signal @ zero])), np.uint16)
    light = _light_of_levels(transfer).take(signal)
    to_bt709 = np.linalg.solve(_rgb_to_xyz(_BT709_GAMUT), _rgb_to_xyz(_WIDE_GAMUTS.get(primaries, _BT709_GAMUT)))
    if matrix == Matrix.ICTCP:
        to_bt709 = to_bt709 @ np.linalg.inv(_RGB_TO_LMS)
    return np.asarray(cv2.transform(light, to_bt709), np.float32)


def _encoding_matrix(matrix: Matrix, transfer: int) -> NDArray[np.float64]:
    """Return the 3×3 matrix by which the encoder made the three planes."""
    if matrix == Matrix.YCGCO:
        return _RGB_TO_YCGCO
    if matrix == Matrix.ICTCP:
        return _LMS_TO_ICTCP[transfer]
    red, blue = _LUMA_SHARES[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    return np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])


def _rgb_to_xyz(gamut: tuple[tuple[float, float], ...]) -> NDArray[np.float64]:
    *primaries, white = (np.array([x, y, 1 - x - y]) / y for x, y in (*gamut, _D65_WHITE))
    unscaled = np.column_stack(primaries)
    return np.asarray(unscaled * np.linalg.solve(unscaled, white), np.float64)


@cache
def _light_of_levels(transfer: int) -> NDArray[np.float32]:
    """Return the linear light of each 16-bit level, where white is 1."""
    signal = np.linspace(0, 1, _TOP_LEVEL + 1)
    if transfer == ColorTrc.SMPTE2084:
        m1, m2, c1, c2, c3 = 2610 / 16384, 2523 / 32, 107 / 128, 2413 / 128, 2392 / 128
        power = signal ** (1 / m2)
        light = ((power - c1).clip(0) / (c2 - c3 * power)) ** (1 / m1) * _PQ_PEAK_NITS / _HDR_WHITE_NITS
    elif transfer == ColorTrc.ARIB_STD_B67:
        a, b, c = 0.17883277, 0.28466892, 0.55991073
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - c) / a) + b) / 12)
        # An HDR display raises only the luminance to this power. Raising each channel gives the stronger colours
        # of an SDR camera and display, which the models know.
        light = scene**_HLG_SYSTEM_GAMMA * _HLG_PEAK_NITS / _HDR_WHITE_NITS
    else:
        light = signal**_SDR_GAMMA
    return np.asarray(light, np.float32)


@cache
def _sdr_levels() -> NDArray[np.uint8]:
    """Return the 8-bit level for each 16-bit amount of linear light."""
    return np.rint(255 * np.linspace(0, 1, _TOP_LEVEL + 1) ** (1 / _SDR_GAMMA)).astype(np.uint8)


def _tone_mapped(light: NDArray[np.float32]) -> NDArray[np.float32]:
    """Fit HDR's light under white. Each pixel's channels get one gain, so that a sunlit shirt keeps its hue.

    A picture that is brighter than SDR's are is dimmed first. Then what is above the knee is bent towards white.
    """
    middle = float(np.median(light[::8, ::8] @ _rgb_to_xyz(_BT709_GAMUT)[1]))
    exposure = _BRIGHTEST_MIDDLE / max(middle, _BRIGHTEST_MIDDLE)
    red, green, blue = cv2.split(light)
    brightest = (np.maximum(np.maximum(red, green), blue) * exposure).clip(_KNEE)
    excess, room = brightest - _KNEE, 1 - _KNEE
    gain = exposure * (_KNEE + room * excess / (excess + room)) / brightest
    return np.asarray(light * cv2.merge([gain] * 3), np.float32)  # several times faster than broadcasting
