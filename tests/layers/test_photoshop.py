"""Photoshop files."""

import struct
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    WHITE,
    box_of,
    errors,
    film,
    flat,
    near,
    pixel,
    probe,
    script,
    warnings,
)

psd_tools = pytest.importorskip("psd_tools")
descriptor, Tag = psd_tools.psd.descriptor, psd_tools.constants.Tag
SAMPLES = Path(__file__).parents[1] / "media" / "samples"


def shown(name, folder, size=(40, 30)):
    place = "" if "#" in name else ", pivot: (0, 0)"
    return film("nop(1s);", f'sprite s("{name}"{place});', size, folder)


def refusal(name, folder):
    (error,) = errors(script("nop(1s);", f'sprite s("{name}");'), folder)
    return " ".join([error.message, *error.hints])


@pytest.fixture
def psd(tmp_path):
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
    file = psd_tools.PSDImage.new(mode, (20, 20))
    file.create_pixel_layer(
        Image.fromarray(np.pad(flat(4, 4, RED), ((2, 2), (2, 2), (0, 0)))), name="a", left=3
    )
    file.save(tmp_path / "a.psd")
    assert probe(shown("a.psd#a", tmp_path), "s.bounds", 0) == near((5, 2, 4, 4))


def test_without_the_extra_the_message_says_what_to_install(tmp_path, monkeypatch):
    (tmp_path / "a.psd").write_bytes(b"8BPS")
    monkeypatch.setitem(sys.modules, "psd_tools", None)
    assert 'pip install ".[psd]"' in refusal("a.psd#Arm", tmp_path)


def test_a_file_that_is_cut_short_is_refused(psd):
    data = psd.read_bytes()
    for end in range(5, len(data) // 5, len(data) // 50):
        psd.write_bytes(data[:end])
        assert "damaged" in refusal(f"{psd.name}#Kid", psd.parent)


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
    head = "".join(f'sprite s{number}("{file}#{part}");' for number, part in enumerate(parts))
    together = film("nop(1s);", head, (360, 200), shared_data / "psd").frame(1)
    whole = shown(file, shared_data / "psd", (360, 200)).frame(1)
    assert np.quantile(np.abs(together.astype(int) - whole), 0.9999) <= 8


def alone(name, folder=SAMPLES, size=(32, 32)):
    place = "" if "#" in name else ", pivot: (0, 0)"
    return film("nop(1s);", f'background = "none"; sprite s("{name}"{place});', size, folder).frame(1)


@pytest.mark.parametrize("name", ["psd-group-clip.psd#shading", "psd-vector-mask.psd#arm"])
def test_a_clipped_group_and_a_vector_mask_are_cut(name):
    assert alone(name)[..., 3].sum() / 255 == near(256, 2)


def test_lab_is_converted():
    assert pixel(alone("psd-lab-blank.psd"), 9, 9) == near(RED, 6)


def test_a_drop_shadow_falls_away_from_the_light():
    assert box_of(alone("psd-effects-dropped.psd#arm"), BLACK) == (10, 16, 22, 24)


def described(kind=b"null", block=descriptor.Descriptor, **values):
    made = block(classID=kind)
    wrap = {bool: descriptor.Bool, int: descriptor.Integer, float: descriptor.Double}
    made.update({key.ljust(4).encode(): wrap.get(type(value), lambda same: same)(value) for key, value in values.items()})  # fmt: skip
    return made


def rgb(color):
    return described(b"RGBC", Rd=float(color[0]), Grn=float(color[1]), Bl=float(color[2]))


def tag(layer, key, data):
    layer.tagged_blocks[key] = psd_tools.psd.tagged_blocks.TaggedBlock(key=key, data=data)


def styled(folder, kind, on_group=False, opacity=255, **values):
    """A red square from 20 to 44, with one blue effect."""
    file = psd_tools.PSDImage.new("RGBA", (64, 64))
    layer = file.create_pixel_layer(Image.fromarray(flat(24, 24, RED)), name="arm", left=20, top=20, opacity=opacity)  # fmt: skip
    effect = described(
        kind.encode(), **{"enab": True, "present": True, "Clr": rgb(BLUE), "Opct": 100.0} | values
    )
    effects = described(block=descriptor.DescriptorBlock2, masterFXSwitch=True, **{kind: effect})
    tag(
        file.create_group([layer], name="kid") if on_group else layer,
        Tag.OBJECT_BASED_EFFECTS_LAYER_INFO,
        effects,
    )
    file.save(folder / "a.psd")
    return alone("a.psd#arm", folder, (64, 64))


@pytest.mark.parametrize("on_group", [False, True])
@pytest.mark.parametrize(
    ("kind", "values", "blue", "red"),
    [
        ("DrSh", {"lagl": 180.0, "Dstn": 5.0}, (44, 20, 49, 44), (20, 20, 44, 44)),
        ("IrSh", {"lagl": 90.0, "Dstn": 5.0}, (20, 20, 44, 25), (20, 25, 44, 44)),
        ("OrGl", {"blur": 4.0, "Ckmt": 100.0}, (16, 16, 48, 48), (20, 20, 44, 44)),
        ("IrGl", {"blur": 4.0, "Ckmt": 100.0}, (20, 20, 44, 44), (24, 24, 40, 40)),
    ],
)
def test_shadows_and_glows(tmp_path, on_group, kind, values, blue, red):
    picture = styled(tmp_path, kind, on_group, **values)
    assert (box_of(picture, BLUE), box_of(picture, RED)) == (blue, red)


def test_a_soft_shadow_fades_within_its_size(tmp_path):
    row = styled(tmp_path, "DrSh", lagl=180.0, Dstn=10.0, blur=8.0)[32, :, 3].astype(int)
    assert (row[45], row[53] + row[54], row[62]) == near((255, 255, 0), 2)


def test_a_shadow_does_not_show_through_its_own_layer(tmp_path):
    picture = styled(tmp_path, "DrSh", opacity=128, lagl=180.0, Dstn=5.0, layerConceals=True)
    assert picture[32, [40, 46]] == near([(255, 0, 0, 128), (0, 0, 255, 128)], 2)


@pytest.mark.parametrize(("kind", "word"), [("ebbl", "bevel"), ("ChFX", "satin")])
def test_an_effect_that_is_not_drawn_is_named(tmp_path, kind, word):
    styled(tmp_path, kind)
    assert [each.message.split()[-1] for each in warnings(shown("a.psd#arm", tmp_path))] == [word]


@pytest.mark.parametrize(("kind", "color"), [(1, WHITE), (2, BLACK), (3, (0, 0, 0, 0)), (4, GREEN)])
def test_an_artboard_has_its_background_and_cuts_its_layers(tmp_path, kind, color):
    file = psd_tools.PSDImage.new("RGBA", (32, 32))
    layer = file.create_pixel_layer(Image.fromarray(flat(20, 4, RED)), name="bar", left=12, top=12)
    rect = described(Left=8.0, Top=8.0, Rght=24.0, Btom=24.0)
    board = described(block=descriptor.DescriptorBlock, artboardRect=rect, artboardBackgroundType=kind, Clr=rgb(GREEN))  # fmt: skip
    tag(file.create_group([layer], name="page"), Tag.ARTBOARD_DATA1, board)
    file.save(tmp_path / "a.psd")
    expected = flat(32, 32, (0, 0, 0, 0))
    expected[12:16, 12:24] = RED
    assert np.array_equal(alone("a.psd#bar", tmp_path), expected)
    expected[8:24, 8:24] = color
    expected[12:16, 12:24] = RED
    assert np.array_equal(alone("a.psd#page", tmp_path), expected)


@pytest.mark.parametrize("depth", [16, 32])
def test_a_deep_gradient_has_every_grey(tmp_path, depth):
    greys = np.arange(256) / 255
    light = np.where(greys <= 0.04045, greys / 12.92, ((greys + 0.055) / 1.055) ** 2.4)
    row = light.astype(">f4") if depth == 32 else (greys * 65535).round().astype(">u2")
    header = b"8BPS" + struct.pack(">H6xHIIHH14x", 1, 3, 1, 256, depth, 3)
    (tmp_path / "a.psd").write_bytes(header + row.tobytes() * 3)
    assert alone("a.psd", tmp_path, (256, 1))[0, :, 1].tolist() == list(range(256))


@pytest.mark.parametrize("name", ["Shade", "Shades"])
def test_a_part_keeps_its_blend_mode(tmp_path, name):
    file, modes = psd_tools.PSDImage.new("RGBA", (40, 30)), psd_tools.constants.BlendMode
    shade = file.create_pixel_layer(Image.fromarray(flat(10, 10, (100, 100, 100))), name="Shade")
    shade.blend_mode = modes.MULTIPLY
    file.create_group([shade], name="Shades").blend_mode = modes.PASS_THROUGH
    file.save(tmp_path / "a.psd")
    made = film("nop(1f);", f'background = "red"; sprite s("a.psd#{name}");', (40, 30), tmp_path)
    assert pixel(made.frame(1), 5, 5) == near((100, 0, 0, 255), 1)
