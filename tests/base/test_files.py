import unicodedata

import pytest

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files, matching_names


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()


def test_cels_come_in_the_order_of_their_numbers_after_the_one_with_none(tmp_path):
    names = ["hop.png", "hop2.png", "HOP3.png", "hop10.png", "hop (2).png", "hop (10).png"]
    make(tmp_path, *names, "._hop.png", "._hop2.png")
    assert [path.name for path in Files().matching("*.png", tmp_path, pytest.fail)] == names


@pytest.mark.parametrize(("saved", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_name_is_found_in_either_unicode_form_without_a_warning(tmp_path, saved, typed):
    on_disk = unicodedata.normalize(saved, "été/걷기1.png")
    make(tmp_path, on_disk)
    files = Files()
    assert files.find(unicodedata.normalize(typed, on_disk), tmp_path, pytest.fail) == tmp_path / on_disk
    pattern = unicodedata.normalize(typed, "été/걷기*.png")
    assert files.matching(pattern, tmp_path, pytest.fail) == [tmp_path / on_disk]


@pytest.mark.parametrize("new", ["walk3.png", "a.PNG", "b[1].svg#arm"])
def test_the_listings_tell_when_a_name_would_mean_another_file(tmp_path, new):
    make(tmp_path, "walk1.png", "A.png")
    files = Files()
    files.matching("walk*.png", tmp_path, pytest.fail)
    files.find("a.png", tmp_path, lambda warning: None)
    with pytest.raises(Fault):
        files.find("b[1].svg#arm", tmp_path, pytest.fail)

    def is_current():
        return all(matching_names(*asked) == names for asked, names in files.listings.items())

    make(tmp_path, "film.mp4")
    assert is_current()
    make(tmp_path, new)
    assert not is_current()
