import numpy as np
import pytest
from PIL import Image, ImageDraw
from support import RED, errors, film, flat, marked, save, script

from gaffe._base.bitmap import Bitmap
from gaffe._rig.finding.paper import paper_matte
from gaffe._rig.skinning.matte import cut

HEAD_AND_BODY = np.array([(150.0, 70), (150, 150)])


def photograph(table=False):
    """A head whose line has a break, a red body, a stick arm and a loose ball, in bad light."""
    page = Image.new("RGB", (1200, 1200), (245, 240, 230))
    pen = ImageDraw.Draw(page)
    pen.arc((480, 160, 720, 400), 2, 358, "#222", 12)
    pen.rectangle((480, 400, 719, 879), "#d22")
    pen.line((720, 486, 1000, 486), "#222", 12)
    pen.ellipse((200, 200, 320, 320), None, "#222", 12)
    pen.ellipse((900, 900, 906, 906), "#444")
    if table:
        pen.rectangle((0, 0, 1199, 1199), None, "#754", 60)
    y, x = np.mgrid[:300, :300]
    light = (0.65 + 0.35 * x / 300) * (0.85 + 0.15 * np.tanh((220 - y) / 20))
    noise = np.random.default_rng(0).normal(0, 3, (300, 300, 3))
    return Image.fromarray((page.reduce(4) * light[..., None] + noise).clip(0, 255).astype(np.uint8))


def cut_from_paper(photo, joints):
    bitmap = Bitmap(np.array(photo.convert("RGBA")))
    return cut(bitmap, paper_matte(bitmap, joints)).pixels.astype(int)


@pytest.mark.parametrize("table", [False, True])
def test_a_drawing_is_lifted_off_its_paper(table):
    alpha = cut_from_paper(photograph(table), HEAD_AND_BODY)[..., 3]
    y, x = np.mgrid[:300, :300] + 0.5
    inward = np.max(
        [
            30 - np.hypot(x - 150, y - 70),
            15 - np.hypot(x - 65, y - 65),
            np.minimum(30 - abs(x - 150), 60 - abs(y - 160)),
            np.minimum(35 - abs(x - 215), 1.5 - abs(y - 121.5)),
        ],
        axis=0,
    )
    assert alpha[inward > 2].min() == 255
    assert alpha[121, 185:245].min() > 240
    assert (alpha[inward < -2] > 30).sum() < 40  # the crannies beside the neck


def test_the_edge_is_soft_and_holds_no_paper():
    page = Image.new("RGB", (800, 800), "white")
    ImageDraw.Draw(page).ellipse((100, 100, 700, 700), "black")
    pixels = cut_from_paper(page.reduce(8), np.array([(50.0, 50)]))
    assert ((pixels[..., 3] > 30) & (pixels[..., 3] < 225)).sum() > 80
    assert pixels[..., :3].max() < 30


@pytest.mark.parametrize("name", ["char1", "char2", "char5", "char6"])
def test_public_drawings_need_no_mask(shared_data, name):
    folder = shared_data / "drawings" / name
    mask = np.asarray(Image.open(folder / "mask.png")) > 0
    head = 'background = "none"; puppet p("texture.png", skeleton: "char_cfg.yaml", pivot: (0, 0));'
    found = film("nop(1s);", head, mask.shape[::-1], folder).frame(1)[..., 3] > 127
    # The published masks take in a rim of paper.
    assert (found & mask).sum() / (found | mask).sum() > 0.8
    assert (found & ~mask).sum() < 0.02 * mask.sum()


@pytest.mark.parametrize(
    ("ground", "figure"),
    [((0, 0, 0), (255, 255, 255)), ((0, 0, 0), (1, 1, 1)), ((0, 0, 0, 0), (0, 0, 0, 255))],
)
def test_masks_as_people_paint_them(tmp_path, ground, figure):
    mask = flat(20, 20, ground)
    mask[5:15, 2:9] = figure
    save(tmp_path / "m.png", mask)
    save(tmp_path / "a.png", flat(20, 20, RED))
    made = film(
        "nop(1s);",
        'background = "none"; puppet p("a.png", mask: "m.png", pivot: (0, 0));',
        (20, 20),
        tmp_path,
    )
    assert (made.frame(1)[..., 3] == np.pad(np.full((10, 7), 255), ((5, 5), (2, 11)))).all()


def test_a_picture_of_one_colour_is_kept_whole(tmp_path):
    save(tmp_path / "a.png", flat(20, 8, RED))
    assert (film("nop(1s);", 'puppet p("a.png", pivot: (0, 0));', (20, 8), tmp_path).frame(1) == RED).all()


@pytest.mark.parametrize(
    ("arguments", "message", "place"),
    [
        ('"a.png", mask: "black.png"', "the mask `black.png` is empty", '"black.png"'),
        ('"a.png", mask: "clear.png"', "the mask `clear.png` is empty", '"clear.png"'),
        (
            '"a.png", mask: "white.png"',
            "`white.png` is for a picture of 9 × 8 px, but `a.png` is 8 × 8 px",
            '"white.png"',
        ),
        ('"clear.png"', "there is no drawing in `clear.png`", '"clear.png"'),
        ('"white.png"', "there is no drawing in `white.png`", '"white.png"'),
        ('mask: "a.png"', "a mask needs a picture to cut", '"a.png"'),
    ],
)
def test_bad_pictures(tmp_path, arguments, message, place):
    for name, color in {"a": RED, "black": (0, 0, 0), "clear": (0, 0, 0, 0)}.items():
        save(tmp_path / f"{name}.png", flat(8, 8, color))
    save(tmp_path / "white.png", flat(9, 8, (255, 255, 255)))
    (error,) = errors(script("nop(1s);", f"puppet p({arguments}) {{ joint a(1, 1); }}"), tmp_path)
    assert (error.message, marked(error)) == (message, place)


def test_a_photograph_of_blank_paper_is_an_error(tmp_path):
    save(tmp_path / "a.png", np.linspace(flat(60, 1, (150,) * 3)[0], flat(60, 1, (230,) * 3)[0], 90))
    (error,) = errors(script("nop(1s);", 'puppet p("a.png");'), tmp_path)
    assert "no drawing" in error.message
