import pytest


@pytest.fixture(autouse=True)
def segments(own_cache, tmp_path, monkeypatch):
    """Gives each test an empty cache and an empty working folder."""
    monkeypatch.chdir(tmp_path)
    return own_cache / "segments"
