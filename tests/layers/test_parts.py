"""Parts of SVG files, and where a sprite of one stands."""

import numpy as np
import pytest
from support import BLUE, GREEN, RED, WHITE, box_of, errors, film, flat, near, pixel, probe, save, script

KID = """<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
  xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" width="200" height="200" viewBox="0 0 100 100">
<style>.limb rect { fill: #00f } .off { display: none }</style>
<defs><clipPath id="cut"><rect width="30" height="100"/></clipPath></defs>
<rect id="body" x="10" y="10" width="20" height="40" fill="#f00"/>
<g id="g1" inkscape:label="Left" class="limb" transform="translate(30 10)" clip-path="url(#cut)">
  <rect id="r1" inkscape:label="arm" width="90" height="10"/>
</g>
<g inkscape:label="Right" fill="#0f0"><rect id="hand" x="60" y="10" width="10" height="10"/>
  <linearGradient id="shade"><stop stop-color="#ff0"/><stop offset="1" stop-color="#0ff"/></linearGradient>
  <use inkscape:label="arm" xlink:href="#hand" y="40"/></g>
<circle id="ball" cx="30.3" cy="80.2" r="9" fill="url(#shade)" stroke="#000"/>
<g class="off"><rect id="spare" x="80" y="80" width="5" height="5" fill="#f00"/></g>
<rect id="aside" x="-150" y="400" width="5" height="5"/><g id="void"/>
</svg>"""


@pytest.fixture
def made(tmp_path):
    (tmp_path / "kid.svg").write_text(KID)
    save(tmp_path / "blank.png", flat(200, 200, (0, 0, 0, 0)))
    return lambda head, members="nop(1s);": film(members, head, folder=tmp_path)


def test_the_parts_together_are_the_whole(made):
    names = ["body", "Left/arm", "hand", "Right/arm", "ball"]
    parts = made("".join(f'sprite s{n}("kid.svg#{name}");' for n, name in enumerate(names))).frame(1)
    whole = made('sprite s("kid.svg", at: (100, 100));').frame(1)
    assert np.abs(parts.astype(int) - whole).max() <= 2


@pytest.mark.parametrize(
    ("name", "bounds"),
    [
        ("r1", (60, 20, 60, 20)),
        ("Left", (60, 20, 60, 20)),
        ("spare", (160, 160, 10, 10)),
        ("aside", (-300, 800, 10, 10)),
    ],
)
def test_a_part_is_cropped_to_its_ink(made, name, bounds):
    assert probe(made(f'sprite s("kid.svg#{name}");'), "s.bounds", 0) == near(bounds)


@pytest.mark.parametrize(
    "holder",
    [
        "group g(pivot: (7, 9), at: (7, 9)) { % }",
        "joint a(11, 12) { joint b(60, 30) { % } }",
        "puppet kid() { joint a(11, 12) { joint b(60, 30) { % } } }",
        "puppet kid(pivot: (50, 90), at: (50, 90)) { joint a(11, 12) { % } }",
        "puppet kid(pivot: (50, 90), at: (50, 90)) { % }",
        "joint a(11, 12) { group g() { % } }",
        'sprite b("kid.svg#body") { % }',
        'sprite b("kid.svg#body", pivot: (3, 4)) { % }',
        'sprite b("kid.svg#body", pivot: (3 + time / 1s, 4)) { % }',
        'sprite b("kid.svg#body") { joint j(60, 30) { % } }',
        'sprite b("blank.png", at: (100, 100)) { % }',
    ],
)
@pytest.mark.parametrize("more", ["", ", pivot: (0, 10)"])
def test_a_part_stays_where_it_was_drawn(made, holder, more):
    shown = made(holder.replace("%", f'sprite arm("kid.svg#r1"{more});'))
    assert box_of(shown.at(0.5), BLUE) == (60, 20, 120, 40)


def test_a_part_turns_about_its_joint(made):
    shown = made('joint j(60, 30, angle: 90deg) { sprite arm("kid.svg#r1"); }')
    assert box_of(shown.frame(1), BLUE) == (50, 30, 70, 90)


def test_a_place_that_is_given_wins(made):
    shown = made('sprite a("kid.svg#r1", at: (100, 100)); sprite b("kid.svg#hand", x: 10);')
    assert box_of(shown.frame(1), BLUE) == (70, 90, 130, 110)
    assert box_of(shown.frame(1), GREEN) == (0, 20, 20, 40)


def test_parts_as_cels_keep_their_places(made):
    shown = made('sprite s(["kid.svg#body", "kid.svg#hand"]);', "flipbook(s, rate: 1);")
    assert (box_of(shown.at(0), RED), box_of(shown.at(0), GREEN)) == ((20, 20, 60, 100), None)
    assert (box_of(shown.at(1), RED), box_of(shown.at(1), GREEN)) == (None, (120, 20, 140, 40))


def test_a_part_serves_wherever_a_picture_does(made):
    assert box_of(made("", 'blit("kid.svg#body", 1, 2, 0, 0, over: 1s);').frame(1), RED) == (1, 2, 41, 82)


def test_a_file_may_have_a_hash_in_its_name(made, tmp_path):
    save(tmp_path / "kid.svg#2.png", flat(4, 4, GREEN))
    (tmp_path / "take#2.svg").write_text(KID)
    picture = made('sprite a("kid.svg#2.png", at: (2, 2)); sprite b("take#2.svg#body");').frame(1)
    assert [pixel(picture, *at) for at in [(1, 1), (30, 30), (70, 30)]] == [GREEN, RED, WHITE]


@pytest.mark.parametrize(
    ("name", "message", "hint"),
    [
        ("kid.svg#bdy", "has no part `bdy`", "`body`"),
        ("kid.svg#", "has no part ``", "it has `body`"),
        ("kid.svg#arm", "2 parts named `arm`", "`#Left/arm` or `#Right/arm`"),
        ("kid.svg#void", "draws nothing", "draw in it"),
        ("kit.svg#body", "cannot find `kit.svg`", "`kid.svg`"),
        ("blank.png#body", "has no parts", "leave out"),
    ],
)
def test_a_wrong_name_says_how_to_mend_it(made, tmp_path, name, message, hint):
    (error,) = errors(script("nop(1s);", f'sprite s("{name}");'), tmp_path)
    assert message in error.message and hint in error.hints[0]


def test_a_spawned_part_stays_where_it_was_drawn(made):
    head = 'actor kid() { sprite b("kid.svg#body", pivot: (time / 1s, 4)) { sprite arm("kid.svg#r1"); } }'
    shown = made(head, "nop(1s); spawn(kid(), at: (5, 7)); nop(4s);")
    assert box_of(shown.at(4), BLUE) == (65, 27, 125, 47)


@pytest.mark.parametrize("name", ["shade", "shades"])
def test_a_part_keeps_its_blend_mode(tmp_path, name):
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><style>rect { mix-blend-mode: multiply }'
        '</style><g id="shades"><rect id="shade" width="10" height="10" fill="#646464"/></g></svg>'
    )
    made = film("nop(1f);", f'background = "red"; sprite s("a.svg#{name}");', (40, 30), tmp_path)
    assert pixel(made.frame(1), 5, 5) == near((100, 0, 0, 255), 1)
