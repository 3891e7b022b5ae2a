from pathlib import Path

import pytest

from gaffe._base.decoding import decode_text, encode_like
from gaffe._base.diagnostics import Fault

SAVED = [("", "utf_8"), ("\ufeff", "utf_8"), ("\ufeff", "utf_16_le"), ("\ufeff", "utf_16_be"), ("", "cp1252")]


def read(data):
    return decode_text(data, "a.g", Path(), 1000)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("mark", "encoding"), SAVED)
def test_text_is_written_back_as_it_was_saved(mark, encoding, line_end):
    source = read(f"{mark}# café{line_end}a;{line_end}".encode(encoding))
    assert (source.text, source.encoding) == ("# café\na;\n", encoding)
    assert encode_like("é\nb", source) == f"{mark}é{line_end}b".encode(encoding)


@pytest.mark.parametrize("data", [b"", b"a;\n"])
def test_plain_ascii_counts_as_utf_8(data):
    assert encode_like("→", read(data)) == "→".encode()


@pytest.mark.parametrize("text", ["→", "Ã©"])
def test_letters_that_would_not_read_back_are_refused(text):
    with pytest.raises(Fault, match="cannot hold"):
        encode_like(text, read("# café\n".encode("cp1252")))
