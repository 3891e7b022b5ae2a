import pytest
from support import near

from gaffe._base.color import parse_color
from gaffe._base.diagnostics import Fault


# The last four are white, red, green and red by the formulas of CSS Color 4.
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" Gold ", (1, 215 / 255, 0, 1)),
        ("#f008", (8 / 15, 0, 0, 8 / 15)),
        ("none", (0, 0, 0, 0)),
        ("transparent", (0, 0, 0, 0)),
        ("rgba(255, 0, 0, 0.5)", (0.5, 0, 0, 0.5)),
        ("rgb(100% 51 300 / 50%)", (0.5, 0.1, 0.5, 0.5)),
        ("hsl(120deg 100% 25)", (0, 0.5, 0, 1)),
        ("hwb(0.5turn 20% 20%)", (0.2, 0.8, 0.8, 1)),
        ("color(srgb-linear 0.21404 0 1)", (0.5, 0, 1, 1)),
        ("color(xyz-d50 0.96422 1 0.82521)", (1, 1, 1, 1)),
        ("lab(54.29 80.8 69.89)", (1, 0, 0, 1)),
        ("oklch(51.975% 0.17686 142.495)", (0, 128 / 255, 0, 1)),
        ("color(display-p3 0.9175 0.2003 0.1386)", (1, 0, 0, 1)),
    ],
)
def test_css_colors(text, expected):
    assert parse_color(text) == near(expected, 0.005)


@pytest.mark.parametrize(
    "text",
    ["", "currentcolor", "color()", "rgb(1 2)", "rgb(1e999 0 0)", "lab(1e300 0 0)", "red blue", "(" * 9999, "light-dark()", "device-cmyk(0 0 0 1)", "color(--x 1 1 1)"],
)  # fmt: skip
def test_what_is_no_color(text):
    with pytest.raises(Fault, match="is not a colour"):
        parse_color(text)
