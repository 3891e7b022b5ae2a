"""Each file in cases/ looks in gaffe as it does in Chromium, and brings no warning."""

import shutil
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import uniform_filter
from support import film, warnings

from gaffe._media.text.font_catalog import bundled_files

CASES = Path(__file__).with_name("cases")
WIDTH, HEIGHT, SCALE = 96, 64, 4


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = shutil.copytree(CASES, tmp_path_factory.mktemp("svg") / "cases")
    shutil.copy(
        next(path for path in bundled_files() if "Italic" not in path.name), folder / "linked/font.ttf"
    )
    return folder


@pytest.fixture(scope="module")
def in_chromium(browser, folder):
    page = browser.new_page(
        viewport={"width": WIDTH, "height": HEIGHT}, device_scale_factor=SCALE, locale="en-US"
    )
    # Every request is answered from the folder. Under `file:` addresses a browser would follow no `<use>`.
    page.route("**/*", lambda route: route.fulfill(path=folder / route.request.url.split("/", 3)[3]))

    def draw(name):
        page.goto(f"http://localhost/{name}")
        page.evaluate("document.fonts.ready")
        return np.asarray(Image.open(BytesIO(page.screenshot(omit_background=True))).convert("RGBA"))

    yield draw
    page.close()


def softened(picture):
    """Premultiplied, and blurred over half a natural pixel, since no two renderers smooth an edge alike."""
    return uniform_filter(np.asarray(Image.fromarray(picture).convert("RGBa"), float), (3, 3, 1))


@pytest.mark.parametrize("name", sorted(path.name for path in CASES.glob("*.svg")))
def test_it_looks_as_in_chromium(in_chromium, folder, name):
    head = f'background = "none"; sprite s("{name}", pivot: (0, 0), scale: {SCALE});'
    made = film("nop(1f);", head, (WIDTH * SCALE, HEIGHT * SCALE), folder)
    ours, theirs = softened(made.frame(1)), softened(in_chromium(name))
    assert theirs.std(axis=(0, 1)).max() > 10 and warnings(made) == []
    gaps = np.abs(ours - theirs).max(axis=2)
    # The outlines of letters are hinted and sharpened in a browser.
    assert (gaps > 100).mean() < (0.004 if "text" in name else 0.0005)
    assert (gaps > 8).mean() < (0.12 if "text" in name else 0.03)
