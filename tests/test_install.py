"""The wheel, built from the sdist with no network, holds everything and runs where it cannot write."""

import os
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path
from zipfile import ZipFile

import av
import pytest

from gaffe._base.disk_cache import cache_folder

CHECKOUT = Path(__file__).parents[1]
# As the script that an installer writes; but this user has no home, and this machine no fonts.
LAUNCHER = """
import pwd, sys
from importlib.metadata import distribution
pwd.getpwuid = {}.__getitem__
import gaffe._media.text.font_catalog as catalog
catalog._font_folders = list
assert catalog.__file__.startswith(sys.argv.pop(1))
distribution("gaffe-anim").entry_points["gaffe"].load()()
"""


def files_in(folder):
    return {
        path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"
    }


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    build, folder = pytest.importorskip("hatchling.build"), tmp_path_factory.mktemp("install")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(CHECKOUT)
        with tarfile.open(folder / (name := build.build_sdist(str(folder)))) as sdist:
            sdist.extractall(folder, filter="data")
        patch.chdir(folder / name.removesuffix(".tar.gz"))
        with ZipFile(folder / build.build_wheel(str(folder))) as wheel:
            wheel.extractall(site := folder / "site")
    for path in site.rglob("*"):
        path.chmod(0o555)
    yield site
    for path in site.rglob("*"):
        path.chmod(0o755)


def test_the_wheel_holds_every_file_of_the_package(installed):
    assert files_in(installed / "gaffe") == files_in(CHECKOUT / "src" / "gaffe")
    assert (installed / "gaffe" / "py.typed").exists()


def test_a_new_project_renders_from_a_read_only_copy(installed, tmp_path):
    def gaffe(*words, **environment):
        environment["PYTHONPATH"] = os.pathsep.join([str(installed), *sys.path])
        command = [sys.executable, "-B", "-c", LAUNCHER, str(installed), *words]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    before = files_in(installed)
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    assert gaffe("--version") == f"gaffe {version}\n"
    assert gaffe("new", "first") == "first/first.g\n"
    assert gaffe("check", "first/first.g", "--json") == "[]\n"
    # The kernels are borrowed, since compiling them would take longer than all the rest.
    gaffe("first/first.g", "--scale", "0.25", "--no-cache", GAFFE_CACHE=str(cache_folder()))
    with av.open(tmp_path / "first.mp4") as movie:
        assert len({frame.to_ndarray().tobytes() for frame in movie.decode(video=0)}) > 24
    # The superuser could have written there all the same.
    assert files_in(installed) == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "first.mp4"]
