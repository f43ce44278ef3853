"""Whatever a video's colour tags, the models get the colours that a player shows."""

import av
import numpy as np
import pytest
from clips import write_clip

from throughball.features.video.colour import RgbConverter
from throughball.features.video.decode import Decoder

GRASS, RED, LIGHT_BLUE, YELLOW, GREY = (70, 130, 50), (200, 30, 40), (130, 180, 225), (215, 200, 40), (128, 128, 128)
PITCH, BARS = np.array([GRASS, GRASS, GRASS, RED, LIGHT_BLUE]), np.array([GRASS, RED, LIGHT_BLUE, YELLOW, GREY])
PQ, HLG, BT2020, P3 = 16, 18, 9, 12
# As printed in BT.2087 and in SMPTE EG 432-1.
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])


def ycbcr(signal, red=0.2126, blue=0.0722):
    luma = signal @ (red, 1 - red - blue, blue)
    return np.column_stack([luma, (signal[:, 2] - luma) / (2 - 2 * blue), (signal[:, 0] - luma) / (2 - 2 * red)])


def ycgco(signal):
    red, green, blue = signal.T
    return np.column_stack([green / 2 + (red + blue) / 4, green / 2 - (red + blue) / 4, (red - blue) / 2])


def pq(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    scene = (nits / 1000) ** (1 / 1.2)  # the light that made an SDR camera's picture
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), 0.17883277 * np.log(abs(12 * scene - 0.28466892)) + 0.55991073)


def in_nits(colours):
    return 203 * (colours / 255) ** 2.4 @ TO_BT2020.T


def bars(planes, bits=8, full=False, rows=32, **tags):
    """A picture with a bar for each row of `planes`, which is Y from 0 to 1 and two colour differences."""
    scale = 2 ** (bits - 8)
    levels = planes * (2**bits - 1) + (0, 128 * scale, 128 * scale)
    levels = levels if full else (planes * (219, 224, 224) + (16, 128, 128)) * scale
    pixels = np.tile(np.rint(levels).T.repeat(32, axis=1)[:, None], (1, rows, 1))
    layout, kind = ("yuv444p", np.uint8) if bits == 8 else (f"yuv444p{bits}le", np.uint16)
    picture = av.VideoFrame(pixels.shape[2], rows, layout)
    for plane, values in zip(picture.planes, pixels, strict=True):
        plane.update(values.astype(kind))
    for name, value in ({"color_range": 2 if full else 1} | tags).items():
        setattr(picture, name, value)
    return picture


def colours_in(pixels):
    return pixels[len(pixels) // 2, np.linspace(0, pixels.shape[1], 11).astype(int)[1::2]].astype(int)


def converted(picture):
    return colours_in(RgbConverter().convert(picture, 160, picture.height))


def through_a_file(path, picture, codec="libx264", **settings):
    def tag(stream):
        for name in ("colorspace", "color_range", "color_trc", "color_primaries"):
            setattr(stream.codec_context, name, getattr(picture, name))

    layout = picture.format.name.replace("444", "420")
    write_clip(path, [0], codec=codec, draw=lambda _: picture, prepare=tag, pix_fmt=layout, **settings)
    return colours_in(next(iter(Decoder(path))).pixels)


@pytest.mark.parametrize("bits", [8, 10])
@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(
    ("tag", "shares"),
    {
        1: (0.2126, 0.0722),
        2: (0.299, 0.114),
        4: (0.3, 0.11),
        5: (0.299, 0.114),
        6: (0.299, 0.114),
        7: (0.212, 0.087),
        9: (0.2627, 0.0593),
        8: None,
    }.items(),
)
def test_each_matrix_range_and_depth_gives_the_same_colours(tag, shares, full, bits):
    for colours in (BARS, PITCH):
        planes = ycbcr(colours / 255, *shares) if shares else ycgco(colours / 255)
        assert converted(bars(planes, bits, full, colorspace=tag)) == pytest.approx(colours, abs=4)


@pytest.mark.parametrize("tag", [0, 3, 8, 11, 12, 13, 14, 15, 16, 17, 18, 200])
def test_an_unknown_or_false_matrix_is_taken_for_the_usual_one(tag):
    assert converted(bars(ycbcr(PITCH / 255), rows=720, colorspace=tag)) == pytest.approx(PITCH, abs=3)
    assert converted(bars(ycbcr(PITCH / 255, 0.299, 0.114), colorspace=tag)) == pytest.approx(PITCH, abs=3)


def test_no_mix_of_tags_and_layout_fails():
    random = np.random.default_rng(0)
    for layout in ("yuv420p", "yuvj422p", "yuv420p10le", "yuv444p12le", "yuva420p", "gbrp", "rgb24", "gray", "pal8"):
        for _ in range(40):
            picture = av.VideoFrame(50, 34, layout)
            picture.colorspace, picture.color_trc, picture.color_primaries = random.integers(0, 24, 3).tolist()
            picture.color_range = int(random.integers(0, 4))
            assert RgbConverter().convert(picture, 35, 21).shape == (21, 35, 3)


@pytest.mark.parametrize(("tag", "to_gamut"), [(BT2020, TO_BT2020), (P3, TO_P3)])
def test_wide_primaries_keep_their_saturation(tag, to_gamut):
    signal = ((BARS / 255) ** 2.4 @ to_gamut.T) ** (1 / 2.4)
    assert converted(bars(ycbcr(signal), 10, colorspace=1, color_primaries=tag)) == pytest.approx(BARS, abs=3)


@pytest.mark.parametrize(("bits", "error"), [(8, 12), (10, 4)])
@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(("transfer", "encode"), [(PQ, pq), (HLG, hlg)])
def test_hdr_gives_the_colours_of_the_same_scene_in_sdr(transfer, encode, full, bits, error, tmp_path):
    planes = ycbcr(encode(in_nits(BARS)), 0.2627, 0.0593)
    picture = bars(planes, bits, full, colorspace=BT2020, color_primaries=BT2020, color_trc=transfer)
    assert through_a_file(tmp_path / "hdr.mp4", picture, options={"qp": "0"}) == pytest.approx(BARS, abs=error)


def test_ictcp_is_decoded():
    lms = pq(in_nits(BARS) @ np.array([[1688, 683, 99], [2146, 2951, 309], [262, 462, 3688]]) / 4096)
    planes = lms @ np.array([[2048, 6610, 17933], [2048, -13613, -17390], [0, 7003, -543]]) / 4096
    picture = bars(planes, 10, colorspace=14, color_primaries=BT2020, color_trc=PQ)
    assert converted(picture) == pytest.approx(BARS, abs=4)


@pytest.mark.parametrize("gains", [(1, 1, 8, 8, 1), (6, 6, 6, 6, 6)])
def test_sunlit_shirts_and_a_bright_grade_keep_their_hues_and_the_grass_stays_dark(gains):
    planes = ycbcr(pq(np.array(gains)[:, None] * in_nits(BARS)), 0.2627, 0.0593)
    found = converted(bars(planes, 10, color_trc=PQ))
    assert found[0] == pytest.approx(GRASS, abs=12)
    assert found / found.max(1, keepdims=True) == pytest.approx(BARS / BARS.max(1, keepdims=True), abs=0.03)


@pytest.mark.parametrize(("name", "codec", "tag"), [("a.webm", "libvpx-vp9", 3), ("a.mp4", "libx264", 8)])
def test_a_file_with_a_tag_that_the_scaler_rejects_is_decoded(name, codec, tag, tmp_path):
    picture = bars(ycbcr(PITCH / 255, 0.299, 0.114)).reformat(format="yuv420p")
    picture.colorspace = tag
    assert through_a_file(tmp_path / name, picture, codec) == pytest.approx(PITCH, abs=6)
