import pytest

from gaffe._base.cache_folder import cache_folder


@pytest.fixture(autouse=True)
def segments(tmp_path_factory, tmp_path, monkeypatch):
    """An empty cache that shares the user's compiled kernels, and an empty working folder."""
    kernels, own = cache_folder() / "kernels", tmp_path_factory.mktemp("cache")
    kernels.mkdir(parents=True, exist_ok=True)
    (own / "kernels").symlink_to(kernels.absolute())
    monkeypatch.setenv("GAFFE_CACHE", str(own))
    monkeypatch.delenv("GAFFE_CACHE_MB")
    monkeypatch.chdir(tmp_path)
    return own / "segments"
