import pytest

from gaffe._base.cel_cache import CELS, DEFAULT_MEGABYTES


@pytest.fixture(autouse=True)
def _empty_cache():
    """The cache outlives a film, and keeps the last one's budget."""

    def reset():
        for megabytes in (0, DEFAULT_MEGABYTES):
            with CELS.with_budget(megabytes):
                pass

    reset()
    yield
    reset()
