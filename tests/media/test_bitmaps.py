import struct
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._media.image.bitmaps import decode, keyed
from gaffe._media.image.pillow import own_warnings

pytestmark = pytest.mark.filterwarnings("error")
NOISE = np.random.default_rng(1).integers(0, 256, (24, 40, 3), dtype=np.uint8)
FORMATS = ["PNG", "JPEG", "WEBP", "BMP", "GIF", "PPM", "TIFF", "AVIF"]
SAMPLES = Path(__file__).with_name("samples")
# (200, 80, 40) of Display P3, as Chromium draws it.
FROM_P3 = 216, 69, 17


def saved(image, kind, **options):
    stream = BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def pixels(data):
    return decode(data, "a").bitmap.pixels.astype(int)


def encoded(light):
    """sRGB's curve, from 0 to 255."""
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def png(width, height, depth, color_type, rows=b"", **extra):
    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)
    chunks = {"IHDR": header, **extra, "IDAT": zlib.compress(rows), "IEND": b""}
    bodies = [kind.encode() + body for kind, body in chunks.items()]
    framed = [struct.pack(">I", len(b) - 4) + b + struct.pack(">I", zlib.crc32(b)) for b in bodies]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def test_pngsuite_agrees_with_ffmpeg(shared_data):
    paths = sorted((shared_data / "pngsuite").glob("*.png"))
    assert paths
    for path in paths:
        with av.open(str(path)) as container:
            frame = next(container.decode(video=0))
        if frame.format.name == "rgba64be":
            straight = np.frombuffer(frame.planes[0], ">u2").reshape(frame.height, -1, 4)[:, :32] / 257
        else:
            straight = frame.to_ndarray(format="rgba").astype(float)
        if path.name == "tbbn0g04.png":  # FFmpeg skips tRNS on low-bit grey; this file's names white.
            straight[straight[..., 0] == 255] = 0
        assert Image.open(BytesIO(path.read_bytes())).info["gamma"] == 1
        straight[..., :3] = encoded(straight[..., :3] / 255)
        straight[..., :3] *= straight[..., 3:] / 255
        decoded = decode(path.read_bytes(), path.name)
        assert np.abs(decoded.bitmap.pixels - straight).max() <= 2, path.name
        assert decoded.has_alpha == (path.name[0] == "t" or path.name[5] == "a"), path.name


@pytest.mark.parametrize(
    ("depth", "color_type", "row", "key"),
    [
        (1, 0, b"\x80", b"\0\1"),
        (2, 0, b"\x60", b"\0\1"),
        (4, 0, b"\x12", b"\0\1"),
        (8, 0, b"\1\2", b"\0\1"),
        (16, 0, b"\1\2\1\3", b"\1\2"),
        (8, 2, b"\1\2\3\1\2\4", b"\0\1\0\2\0\3"),
        (16, 2, b"\1\2\3\4\5\6\1\2\3\4\5\7", b"\1\2\3\4\5\6"),
    ],
)
def test_the_transparent_colour_is_matched_at_full_depth(depth, color_type, row, key):
    assert pixels(png(2, 1, depth, color_type, b"\0" + row, tRNS=key))[0, :, 3].tolist() == [0, 255]


@pytest.mark.parametrize(
    "data",
    [
        b"P6 # made by hand\n2 #wide\n1\n255\n\xff\0\x33\n \0",
        b"P3\n2 1\n255\n255 0 51 # first\n10 32 0",
        b"P6\n2 1\n65535\n" + struct.pack(">6H", *(257 * n for n in (255, 0, 51, 10, 32, 0))),
        b"P3 2 1 1000 1000 0 200 39 125 0\n",
    ],
)
def test_ppm(data):
    assert pixels(data).tolist() == [[[255, 0, 51, 255], [10, 32, 0, 255]]]


@pytest.mark.parametrize("data", [b"P1 2 1 10", b"P4 2 1 \x80", b"P2 2 1 3 0 3", b"P5 2 1 1 \0\1"])
def test_grey_kin_of_ppm(data):
    assert pixels(data).tolist() == [[[0, 0, 0, 255], [255, 255, 255, 255]]]


@pytest.mark.parametrize(("mode", "color"), [("L", (90, 90, 90)), ("CMYK", (200, 40, 90))])
def test_grey_and_cmyk_jpeg(mode, color):
    data = saved(Image.new("RGB", (8, 8), color).convert(mode), "JPEG", quality=98)
    assert np.abs(pixels(data) - (*color, 255)).max() <= 2


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_exif_turn(orientation, kind):
    exif, image = Image.Exif(), Image.fromarray(NOISE)
    exif[0x0112] = orientation
    stored = pixels(saved(image, kind))
    turned = stored.swapaxes(0, 1) if orientation > 4 else stored
    expected = np.flip(turned, [(), (1,), (0, 1), (0,)][(orientation - 1) % 4])
    assert np.array_equal(pixels(saved(image, kind, exif=exif)), expected)


def test_profiles():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert np.array_equal(pixels(saved(Image.fromarray(NOISE), "PNG", icc_profile=srgb))[..., :3], NOISE)
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    red = Image.new("RGBA", (1, 1), (255, 0, 0, 128))
    assert np.abs(pixels(saved(red, "PNG", icc_profile=swapped)) - (0, 0, 128, 128)).max() <= 1


@pytest.mark.parametrize(
    "data",
    [
        *(saved(Image.new("RGB", (8, 8), "grey"), kind, icc_profile=b"nonsense") for kind in ("PNG", "JPEG", "TIFF")),
        png(1, 1, 8, 0, b"\0\x80", iCCP=b"name\0\0not packed"),
    ],
    ids=range(4),
)  # fmt: skip
def test_a_damaged_profile_is_taken_as_srgb_with_a_warning(data):
    said = []
    assert decode(data, "a", said.append).bitmap.pixels[0, 0].tolist() == [128, 128, 128, 255]
    assert ["damaged colour profile" in each.message for each in said] == [True]


def test_the_shadows_of_a_linear_picture_keep_their_steps():
    assert np.abs(pixels((SAMPLES / "png-linear-16-bit.png").read_bytes())[0, :, 0] - range(256)).max() <= 1


@pytest.mark.parametrize(("color_type", "channels"), [(0, 1), (4, 2), (2, 3), (6, 4)])
@pytest.mark.parametrize("by", ["gAMA", "iCCP"])
def test_linear_light_is_converted_from_all_16_bits(color_type, channels, by):
    samples = (np.random.default_rng(2).random((200, channels)) ** 4 * 65535).astype(">u2")
    if color_type & 4:
        samples[:, -1] = 65535
    profile = Image.open(BytesIO((SAMPLES / "png-linear-16-bit.png").read_bytes())).info["icc_profile"]
    chunk = {by: struct.pack(">I", 100_000) if by == "gAMA" else b"linear\0\0" + zlib.compress(profile)}
    got = pixels(png(200, 1, 16, color_type, b"\0" + samples.tobytes(), **chunk))[0, :, :3]
    assert np.abs(got - encoded(samples[:, : 3 if color_type & 2 else 1] / 65535)).max() <= 1.5


def gamma(value):
    return struct.pack(">I", round(100_000 / value))


@pytest.mark.parametrize(
    ("chunks", "expected"),
    [
        # The first five are what Chromium draws.
        ({"gAMA": gamma(2.2)}, (200, 80, 40)),
        ({"gAMA": gamma(1.8)}, (210, 99, 53)),
        ({"gAMA": gamma(2.2), "cHRM": struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)}, (230, 79, 32)),
        ({"cICP": bytes([12, 13, 0, 1]), "gAMA": gamma(1)}, FROM_P3),
        ({"cICP": bytes([1, 1, 0, 1])}, (197, 70, 28)),
        ({"sRGB": b"\0", "gAMA": gamma(1)}, (200, 80, 40)),
        ({"gAMA": bytes(4)}, (200, 80, 40)),
        ({"gAMA": gamma(2.2), "cHRM": bytes(32)}, (200, 80, 40)),
    ],
)  # fmt: skip
def test_a_png_says_what_its_colours_mean(chunks, expected):
    assert tuple(pixels(png(1, 1, 8, 2, bytes([0, 200, 80, 40]), **chunks))[0, 0, :3]) == expected


@pytest.mark.parametrize(("curve", "grey", "white"), [(16, 0.38, 0.58), (18, 0.38, 0.75)])
def test_hdr_keeps_its_mid_grey_and_its_highlights(curve, grey, white):
    """The levels are those of ITU-R BT.2408, where the grey card is 26 of 203 cd/m²."""
    row = np.round(np.array([grey, white, 0.85, 1]) * 65535).astype(">u2").tobytes()
    got = pixels(png(4, 1, 16, 0, b"\0" + row, cICP=bytes([9, curve, 0, 1])))[0, :, 0]
    assert got[0] == pytest.approx(encoded(26 / 203), abs=2)
    assert 235 < got[1] < got[2] <= got[3]


def test_text_in_a_png_is_passed_over():
    assert pixels((SAMPLES / "png-bad-text-crc.png").read_bytes())[0, 0, 0] == 200
    assert pixels(png(1, 1, 8, 0, b"\0\7", zTXt=b"xmp\0\0" + zlib.compress(bytes(5_000_000))))[0, 0, 0] == 7


def test_heic_in_tiles_is_upright_and_in_srgb():
    got = pixels((SAMPLES / "tiled-turned-p3.heic").read_bytes())
    assert got.shape == (192, 128, 4)
    assert np.abs(got[[20, 20, 170], [110, 20, 110], :3] - [(128, 128, 128), FROM_P3, FROM_P3]).max() <= 4


def test_heic_of_ten_bits_with_alpha():
    got = pixels((SAMPLES / "ten-bit-alpha.heic").read_bytes())
    assert np.abs(got[100, 150] - (100, 40, 20, 128)).max() <= 2


def test_avif_states_its_primaries():
    data = saved(Image.new("RGB", (8, 8), (200, 80, 40)), "AVIF", quality=100)
    assert np.abs(pixels(data)[4, 4, :3] - (200, 80, 40)).max() <= 2
    assert np.abs(pixels(data.replace(b"nclx\0\1", b"nclx\0\x0c"))[4, 4, :3] - FROM_P3).max() <= 3


@pytest.mark.parametrize(
    ("mode", "compression"),
    [("1", "group4"), ("L", "packbits"), ("P", "tiff_lzw"), ("LA", "raw"), ("RGB", "jpeg"), ("RGBA", "tiff_adobe_deflate"), ("CMYK", "tiff_lzw"), ("YCbCr", "jpeg"), ("LAB", "raw")],
)  # fmt: skip
def test_tiff_as_scanners_save_it(mode, compression):
    page = Image.new("RGB", (32, 16), "white")
    page.paste("black", (0, 0, 16, 16))
    data = saved(page.convert(mode), "TIFF", compression=compression, save_all=True, append_images=[page.rotate(180).convert(mode)])  # fmt: skip
    assert np.abs(pixels(data)[8, [4, 28]] - [(0, 0, 0, 255), (255, 255, 255, 255)]).max() <= 2


@pytest.mark.parametrize("order", "<>")
def test_tiff_of_16_bit_grey(order):
    data = saved(Image.fromarray(np.array([[0, 257 * 90, 65535]], order + "u2")), "TIFF")
    assert pixels(data)[0, :, 0].tolist() == [0, 90, 255]


def test_gif_gives_its_first_frame_with_its_clear_index():
    first = Image.fromarray(np.array([[[255, 0, 0, 255], [0, 0, 0, 0]]], np.uint8))
    data = saved(first, "GIF", save_all=True, append_images=[Image.new("RGBA", (2, 1), "blue")])
    assert decode(data, "a").has_alpha
    assert pixels(data).tolist() == [[[255, 0, 0, 255], [0, 0, 0, 0]]]


@pytest.mark.parametrize("kind", FORMATS)
def test_whole_files_load_and_cut_ones_say_so(kind):
    data = saved(Image.fromarray(NOISE), kind)
    assert not decode(data, "a").has_alpha
    assert np.array_equal(pixels(data), Image.open(BytesIO(data)).convert("RGBA"))
    for length in (16, 20, 40, len(data) // 2, len(data) - 20):
        with pytest.raises(Fault, match=r"cut short|ends too early"):
            decode(data[:length], "a")


@given(st.sampled_from(FORMATS), st.integers(0, 200), st.integers(0, 255))
def test_a_changed_byte_never_gives_a_traceback(kind, offset, value):
    data = bytearray(saved(Image.fromarray(NOISE), kind))
    data[offset] = value
    try:
        assert decode(bytes(data), "a").bitmap.pixels.shape[2] == 4
    except Fault as fault:
        assert fault.hints


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (saved(Image.new("L", (1, 1)), "EPS"), "not a bitmap"),
        (saved(Image.new("F", (1, 1)), "TIFF"), "32 bits to a channel"),
        (saved(Image.new("L", (1, 1)), "TIFF", tiffinfo={254: 1}), "raw file"),
        ((SAMPLES / "ten-bit-alpha.heic").read_bytes()[:-40], "cut short|ends too early"),
        (png(20_000, 20_000, 8, 2), "20000 × 20000 px, larger than the limit of 256"),
        (b"P6 99999 99999 255 ", "larger than the limit"),
        (b"P6 0 1 255 ", "PPM data is wrong"),
        (b"P6 1 1 0 abc", "PPM data is wrong"),
        (b"P3 1 1 9 1 2 10", "PPM data is wrong"),
        (b"P3 1 1 9 1 2 x", "PPM data is wrong"),
        (b"P3 1 1 9 ", "cut short"),
        (png(1, 9, 8, 0, b"\0\7"), "cut short"),
        (png(1, 1, 8, 0, b"\0\7").replace(b"IDATx", b"IDATy"), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(data, cause):
    with pytest.raises(Fault, match=cause):
        decode(data, "a")


@pytest.mark.parametrize("kind", FORMATS)
def test_the_hosts_pillow_limit_neither_binds_nor_changes(kind, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert pixels(saved(Image.fromarray(NOISE), kind)).shape == (24, 40, 4)
    assert Image.MAX_IMAGE_PIXELS == 10


def test_decoding_on_two_threads_leaves_the_hosts_warnings_alone():
    data, before = saved(Image.fromarray(NOISE), "JPEG"), list(warnings.filters)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(pixels, [data] * 300))
        with own_warnings("ignore"):
            warnings.warn("from a reader", stacklevel=1)
            assert isinstance(pool.submit(warnings.warn, "from the host").exception(), UserWarning)
    assert warnings.filters == before


def test_keyed():
    bitmap = Bitmap(np.array([[[9, 8, 7, 255], [9, 8, 7, 254], [9, 8, 6, 255]]], np.uint8))
    assert keyed(bitmap, (9, 8, 7)).pixels.tolist() == [[[0, 0, 0, 0], [9, 8, 7, 254], [9, 8, 6, 255]]]
    assert keyed(bitmap, (1, 2, 3)) is bitmap
