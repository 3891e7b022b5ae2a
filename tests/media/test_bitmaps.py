import struct
import zlib
from io import BytesIO

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._media.image.bitmaps import decode, keyed

pytestmark = pytest.mark.filterwarnings("error")
NOISE = np.random.default_rng(1).integers(0, 256, (24, 40, 3), dtype=np.uint8)
FORMATS = ["PNG", "JPEG", "WEBP", "BMP", "GIF", "PPM"]


def saved(image, kind, **options):
    stream = BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def pixels(data):
    return decode(data, "a").bitmap.pixels.astype(int)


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
def test_exif_turn(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(Image.fromarray(NOISE), "JPEG", exif=exif)
    assert np.array_equal(pixels(data)[..., :3], ImageOps.exif_transpose(Image.open(BytesIO(data))))


def test_profiles():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert np.array_equal(pixels(saved(Image.fromarray(NOISE), "PNG", icc_profile=srgb))[..., :3], NOISE)
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    red = Image.new("RGBA", (1, 1), (255, 0, 0, 128))
    assert np.abs(pixels(saved(red, "PNG", icc_profile=swapped)) - (0, 0, 128, 128)).max() <= 1
    with pytest.raises(Fault, match="colour profile"):
        pixels(saved(red, "PNG", icc_profile=b"nonsense"))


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
    for length in (12, 20, 40, len(data) // 2, len(data) - 20):
        with pytest.raises(Fault, match="cut short"):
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
        (saved(Image.new("L", (1, 1)), "TIFF"), "not a bitmap"),
        (png(20_000, 20_000, 8, 2), "20000 × 20000 px, larger than the limit of 256"),
        (b"P6 99999 99999 255 ", "larger than the limit"),
        (b"P6 0 1 255 ", "size is 0 × 1"),
        (b"P6 1 1 0 abc", "maxval"),
        (b"P3 1 1 9 1 2 10", "above its maxval"),
        (b"P3 1 1 9 1 2 x", "not whole numbers"),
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


def test_keyed():
    bitmap = Bitmap(np.array([[[9, 8, 7, 255], [9, 8, 7, 254], [9, 8, 6, 255]]], np.uint8))
    assert keyed(bitmap, (9, 8, 7)).pixels.tolist() == [[[0, 0, 0, 0], [9, 8, 7, 254], [9, 8, 6, 255]]]
    assert keyed(bitmap, (1, 2, 3)) is bitmap
