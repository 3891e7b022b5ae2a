import pytest
from directing_kit import draw_figures


@pytest.fixture(scope="session")
def figures(tmp_path_factory):
    return draw_figures(tmp_path_factory.mktemp("figures"))
