import pytest
from studio.client import draw_art, serving


@pytest.fixture
def folder(tmp_path):
    draw_art(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("studio")) as running:
        yield running
