"""Files as people save or type them."""

import pytest
from support import errors, marked, script, warnings

import gaffe
from gaffe._base.diagnostics import Report
from gaffe._base.files import Files
from gaffe._base.source import Source
from gaffe._driver.input_logs import load_log
from gaffe._media.mocap.bvh import read_clip
from gaffe._syntax.regions import parse_regions


@pytest.mark.parametrize("word", ["摧妨", "→", "בר", "Ян", "é"])
def test_a_few_letters_of_utf_8_are_not_taken_for_windows_1252(tmp_path, word):
    for text in (f"name,n\n{word},3\n", f"a,1,2 #{word}", f"HIERARCHY\nROOT Hips{word}\n{{\n"):
        (tmp_path / "a").write_text(text, "utf-8")
        assert Files().read_source(tmp_path / "a").text == text


@pytest.mark.parametrize(("word", "encoding"), [("é", "cp1252"), ("Привет", "cp1251"), ("你好", "gbk")])
def test_a_script_in_a_legacy_encoding_gets_a_warning_at_its_first_such_letter(tmp_path, word, encoding):
    (tmp_path / "a.g").write_bytes(script("nop(1f);", f'text t("{word}");').encode(encoding))
    [found] = warnings(gaffe.load(tmp_path / "a.g"))
    assert "Windows-1252" in found.message and "save it as UTF-8" in found.hints[0]
    assert (found.line, found.column) == (1, 9)


def test_a_stray_byte_in_utf_8_is_refused_where_it_stands(tmp_path):
    (tmp_path / "a.g").write_bytes(script("nop(1f);", 'text t("déjà");').encode() + b"\n# it\x92s")
    with pytest.raises(gaffe.ScriptError, match=r"a\.g:5:5: error: this byte is not UTF-8"):
        gaffe.load(tmp_path / "a.g")


@pytest.mark.parametrize(
    ("text", "said", "place"),
    [
        ('[\n {"t": 1, "event": "release"},\n {"t": 2, "event": "release"}\n]', "not a JSON list", "["),
        ('{"t": 1, "event": "release", }', "no comma may follow", ","),
        ('// take 2\n{"t": 1, "event": "release"}', "cannot hold comments", "/"),
        ('{"t": "1"}', "`t` is text", '{"t": "1"}'),
        ('{"t": ' + "9" * 5000 + "}", "`t` is not a number", '{"t": ' + "9" * 5000 + "}"),
    ],
    ids=lambda text: text[:20],
)
def test_a_slip_in_a_log_gets_one_message_that_names_it(tmp_path, text, said, place):
    (tmp_path / "a.jsonl").write_text(text)
    with pytest.raises(gaffe.ScriptError) as caught:
        load_log(tmp_path / "a.jsonl", Files())
    [fault] = caught.value.diagnostics
    assert said in fault.message and marked(fault) == place


def test_a_very_long_word_is_read_in_one_pass(tmp_path):
    """Each took hours while a pattern went back over it."""
    clip = f"HIERARCHY ROOT a{' ' * 999_999}b\t{{ OFFSET 0 0 0 CHANNELS 1 Xposition }} MOTION Frames: 1 Frame Time: 1\n0"
    assert read_clip(Source("clip", clip)).names == (f"a{' ' * 999_999}b",)
    parse_regions(Source("regions", f"a,{'1' * 999_999}x,2"), report := Report())
    assert report.diagnostics[0].message.endswith("1x` is not a number")
    assert errors(script("nop(1f);", f'sprite s("{"#" * 999_999}");'), tmp_path)[0].message.startswith(
        "cannot"
    )
