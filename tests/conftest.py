import os
from pathlib import Path

import pytest
from hypothesis import settings

# The user's segments are neither read nor added to. The kernels beside them are still shared.
os.environ["GAFFE_CACHE_MB"] = "0"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Public sample files, kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public sample files are not beside the checkout")
    return folder
