"""OpenRaster and Photoshop files."""

import sys
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from PIL import Image
from support import BLUE, GREEN, RED, box_of, errors, film, flat, near, pixel, probe, script

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files
from gaffe._media.art import Art

STACK = """<image w="40" h="30"><stack>
<layer name="Arm" src="red.png" x="30" y="-4"/>
<layer name="spare" src="blue.png" x="1" y="20" visibility="hidden"/>
<stack name="Kid" opacity="0.5">
  <layer name="shade" src="grey.png" x="10" y="10" composite-op="svg:multiply"/>
  <layer name="Arm" src="blue.png" x="10" y="10"/>
</stack></stack></image>"""


def write_ora(path, stack=STACK):
    margin = np.pad(flat(6, 6, RED), ((1, 1), (1, 1), (0, 0)))
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("stack.xml", stack)
        for name, pixels in {
            "red": margin,
            "blue": flat(8, 8, BLUE),
            "grey": flat(4, 8, (100, 100, 100)),
        }.items():
            Image.fromarray(pixels).save(stream := BytesIO(), "PNG")
            archive.writestr(f"{name}.png", stream.getvalue())


def shown(name, folder, size=(40, 30)):
    place = "" if "#" in name else ", pivot: (0, 0)"
    return film("nop(1s);", f'sprite s("{name}"{place});', size, folder)


def refusal(name, folder):
    (error,) = errors(script("nop(1s);", f'sprite s("{name}");'), folder)
    return " ".join([error.message, *error.hints])


def test_openraster_parts_are_cropped_and_in_place(tmp_path):
    write_ora(tmp_path / "a.ora")
    assert probe(shown("a.ora#/Arm", tmp_path), "s.bounds", 0) == near((31, -3, 6, 6))
    assert box_of(shown("a.ora#spare", tmp_path).frame(1), BLUE) == (1, 20, 9, 28)
    assert pixel(shown("a.ora#Kid/Arm", tmp_path).frame(1), 11, 11) == near((127.5, 127.5, 255, 255), 1)
    assert "`#/Arm` or `#Kid/Arm`" in refusal("a.ora#Arm", tmp_path)


@pytest.mark.parametrize("name", ["a.ora", "a.ora#Kid"])
def test_openraster_stacks_blend_their_layers(tmp_path, name):
    write_ora(tmp_path / "a.ora")
    picture = shown(name, tmp_path).frame(1)
    assert pixel(picture, 11, 11) == near((127.5, 127.5, (255 + 100) / 2, 255), 1)
    assert box_of(picture, BLUE) is None
    assert box_of(picture, RED) == (None if "#" in name else (31, 0, 37, 3))


@pytest.mark.parametrize(
    ("stack", "message"),
    [
        (STACK + " " * 11_000_000, "unpacks to more than the limit"),
        (STACK.replace('w="40" h="30"', 'w="90000" h="90000"'), "larger than the limit"),
        (STACK.replace('x="30"', 'x="nan"'), 'x="nan"'),
        (STACK.replace("red.png", "../gone.png"), "is missing"),
        (STACK[:-9], "its XML is wrong"),
        ('<!DOCTYPE image [<!ENTITY a "b">]>' + STACK, "entity"),
    ],
    ids=range(6),
)
def test_bad_openraster_is_refused(tmp_path, stack, message):
    write_ora(tmp_path / "a.ora", stack)
    assert message in refusal("a.ora", tmp_path)


@pytest.fixture
def psd(tmp_path):
    psd_tools = pytest.importorskip("psd_tools")
    file = psd_tools.PSDImage.new("RGBA", (40, 30))

    def layer(name, color, left, top):
        return file.create_pixel_layer(Image.fromarray(flat(10, 10, color)), name=name, left=left, top=top)

    base, stripe, spare = (
        layer("Arm", RED, 5, 5),
        layer("Stripe", BLUE, 10, 10),
        layer("Layer #1", GREEN, 25, 15),
    )
    stripe.clipping = True
    file.create_group([base, stripe], name="Kid")
    file.create_group([spare], name="Spares").visible = False
    file.save(tmp_path / "a.psd")
    return tmp_path / "a.psd"


@pytest.mark.parametrize("name", ["a.psd", "a.psd#Kid", "a.psd#Arm", "a.psd#Stripe"])
def test_a_clipped_layer_goes_with_its_base(psd, name):
    picture = shown(name, psd.parent).frame(1)
    assert box_of(picture, BLUE) == (10, 10, 15, 15)
    assert box_of(picture, RED) == (None if "Stripe" in name else (5, 5, 15, 15))
    assert box_of(picture, GREEN) is None


def test_a_hidden_layer_shows_when_named(psd):
    assert box_of(shown("a.psd#Layer #1", psd.parent).frame(1), GREEN) == (25, 15, 35, 25)


@pytest.mark.parametrize("mode", ["CMYK", "L", "RGB"])
def test_a_layer_keeps_its_shape_in_any_colour_mode(tmp_path, mode):
    file = pytest.importorskip("psd_tools").PSDImage.new(mode, (20, 20))
    file.create_pixel_layer(
        Image.fromarray(np.pad(flat(4, 4, RED), ((2, 2), (2, 2), (0, 0)))), name="a", left=3
    )
    file.save(tmp_path / "a.psd")
    assert probe(shown("a.psd#a", tmp_path), "s.bounds", 0) == near((5, 2, 4, 4))


def test_without_the_extra_the_message_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "a.psd").write_bytes(b"8BPS")
    monkeypatch.setitem(sys.modules, "psd_tools", None)
    assert 'pip install ".[psd]"' in refusal("a.psd#Arm", tmp_path)


@pytest.mark.parametrize("name", ["a.ora#Kid", "a.psd#Kid"])
def test_a_file_that_is_cut_short_is_refused(psd, name):
    write_ora(psd.with_suffix(".ora"))
    path = psd.with_name(name[:5])
    data = path.read_bytes()
    for end in range(5, len(data) // 5, len(data) // 50):
        path.write_bytes(data[:end])
        with pytest.raises(Fault, match="damaged"):
            Art(Files()).named(name, psd.parent, print)


@pytest.mark.parametrize(
    ("file", "parts"),
    [
        ("group.psd", ["Background", "Group 1"]),
        ("hidden-layer.psd", ["Background", "Shape 1"]),
        ("2layers.psd", ["Фон", "Слой"]),
        ("clipping-mask.psd", ["Background", "Shape 3", "Shape 4", "Shape 1"]),
    ],
)
def test_parts_add_up_to_photoshops_own_picture(shared_data, file, parts):
    pytest.importorskip("psd_tools")
    head = "".join(f'sprite s{number}("{file}#{part}");' for number, part in enumerate(parts))
    together = film("nop(1s);", head, (360, 200), shared_data / "psd").frame(1)
    whole = shown(file, shared_data / "psd", (360, 200)).frame(1)
    assert np.quantile(np.abs(together.astype(int) - whole), 0.9999) <= 8
