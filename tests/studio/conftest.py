import pytest
from studio.client import draw_art, serving
from studio.seat import Seat


@pytest.fixture
def folder(tmp_path):
    draw_art(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("studio")) as running:
        yield running


@pytest.fixture
def seat(browser, studio):
    page, troubles = browser.new_page(viewport={"width": 1100, "height": 700}), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda sent: sent.url.startswith(studio.address) or troubles.append(sent.url))
    yield Seat(page, studio)
    page.close()
    assert not troubles
