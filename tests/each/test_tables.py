import csv
import io
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaffe._base.diagnostics import Fault, WrongCall
from gaffe._base.files import Files
from gaffe._base.source import Source
from gaffe._batch.output_names import OutputName
from gaffe._driver.rendering import Options
from gaffe._output.target import Sequence, Still
from gaffe._score import types
from gaffe._tables.cells import decimal_mark, param_text
from gaffe._tables.reader import read_table

CLEAN = 'First Name,Age,Note\nZoé,5,"a, b; ""c""\nd"\nOskar,12,\n'
SEMICOLONS = 'First Name;Age;Note\nZoé;5;"a, b; ""c""\nd"\nOskar;12;\n'
SAVED = {
    "clean": CLEAN.encode(),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "bom, no last line end": CLEAN.rstrip().encode("utf-8-sig"),
    "semicolons": SEMICOLONS.encode(),
    "tabs in utf-16": 'First Name\tAge\tNote\r\nZoé\t5\t"a, b; ""c""\nd"\r\nOskar\t12\t\r\n'.encode("utf-16"),
    "sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "title": f"Guests, by age;;\n\n{SEMICOLONS}".encode(),
    "title that is a param": f"Age\n{CLEAN}".encode(),
    "blank rows": f"\n,,\n{CLEAN},,\n \n".encode(),
    "totals": f"{CLEAN}Total:,17,\n".encode(),
    "from markdown": f"```csv\n{CLEAN}```\n".encode(),
    "header again": CLEAN.replace("Oskar", "First Name,Age,Note\nOskar").encode(),
    "spaces": 'first_name , AGE , note\n Zoé , 5 , "a, b; ""c""\nd" \nOskar, ="12", \n'.encode(),
}


def texts(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    (tmp_path / "t.csv").write_bytes(SAVED[way])
    table = read_table(Files().read_source(tmp_path / "t.csv"), ["firstName", "age"])
    assert texts(table) == [["Zoé", "5", 'a, b; "c"\nd'], ["Oskar", "12", ""]]


@given(
    st.lists(st.lists(st.text('x ,;\t|"=\n').map(str.strip), min_size=2, max_size=2).filter(any), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows([["a", "b"], *rows])
    assert texts(read_table(Source("t", text.getvalue()), ["a"])) == rows


@pytest.mark.parametrize(
    ("line", "marked"),
    [('"Mira,5', '"'), ("Mira,1,5", "5"), ('"M" ira,5', '"'), ('"a ""b""" , 1, "c"', '"c"'), ('="1,5"', "=")],
)
def test_a_row_whose_cells_may_have_slipped_is_refused_alone(line, marked):
    table = read_table(Source("t", f'name,age\n{line}\n"Oskar",3\n'), ["name"])
    with pytest.raises(Fault) as caught:
        table.check(table.rows[0])
    assert caught.value.span.text == marked
    assert texts(table)[1] == ["Oskar", "3"]


@pytest.mark.parametrize("blank", ["", ",,", '"",""', " \t"])
def test_a_million_blank_rows_are_counted_but_not_kept(blank):
    text = f"{blank}\n" * 500_000
    source = Source("t", f"{text}name,age\n{text}Mira,5\n")
    tracemalloc.start()
    table = read_table(source, ["name"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [(row.number, row.span.text) for row in table.rows] == [(1_000_002, "Mira,5")]
    assert peak < 1_000_000


@given(st.text('x ,"\n='))
def test_a_cell_that_is_not_broken_reads_as_its_place_does(body):
    for row in read_table(Source("t", f"a,b\nx,x\n{body}"), ["a"]).rows:
        for cell in row.cells:
            if not cell.is_broken and not cell.span.text.startswith("="):
                assert "".join(next(csv.reader([cell.span.text]))).strip() == cell.text


def number(text, *others, separator=";", kind=types.NUMBER):
    return param_text(text, kind, decimal_mark([text, *others], separator))


@pytest.mark.parametrize(
    ("cells", "read"),
    [
        (["1,5"], "1.5"),
        (["1.5"], "1.5"),
        (["0,125"], "0.125"),
        (["1,250", "2,5"], "1.250"),
        (["1,200", "2.25"], "1200"),
        (["1.250", "2,5"], "1250"),
        (["1.234,5"], "1234.5"),
        (["1,234,567"], "1234567"),
        (["1\xa0234"], "1234"),
        (["\u22122,5E-03"], "-2.5E-03"),
        (["12,5 %"], "12.5%"),
        (["1,5 s"], "1.5s"),
        (["30°"], "30deg"),
    ],
)
def test_numbers_are_read_with_either_decimal_mark(cells, read):
    assert number(*cells) == read


@pytest.mark.parametrize("cells", [["1,250"], ["1.250"], ["1,250", "2,5", "2.5"]])
def test_a_number_with_two_readings_is_refused(cells):
    with pytest.raises(Fault, match=r"could be 1\.250 or 1250"):
        number(*cells)


def test_between_commas_a_point_is_a_decimal_point():
    assert number("1.250", separator=",") == "1.250"
    assert number("1,200", "2.25", separator=",") == "1200"
    with pytest.raises(Fault, match="could be"):
        number("1,200", separator=",")


@pytest.mark.parametrize("text", ["2030-01-02", "1/2", "(5)", "1.2.3", "1 2", ".", "NaN", "#DIV/0!", "$5"])
def test_what_only_looks_like_a_number_is_refused(text):
    with pytest.raises(Fault):
        number(text)


def test_truth_is_read_as_spreadsheets_write_it():
    assert [param_text(text, types.TRUTH, None) for text in ("TRUE", "Falsch", "yes", "0")] == [
        "true",
        "false",
    ] * 2
    with pytest.raises(Fault, match="neither"):
        param_text("maybe", types.TRUTH, None)


@given(st.text() | st.text("./\\%d04: \0~{}"))
def test_no_value_leaves_the_folder_or_changes_the_kind_of_output(value):
    still = OutputName.parse("out/{a}/100%{a}.png", Options()).target([value, value])
    assert isinstance(still, Still)
    first, folder, name = still.path.parts
    assert (first, name) == ("out", f"100%{folder}.png")
    assert not folder.startswith(".") and not set(folder) & set("\\:%\0") and len(name.encode()) < 255


def test_plain_values_and_doubled_braces_are_kept():
    template = OutputName.parse("{{x}}/{First Name}/{id}-%04d.png", Options())
    assert template.columns == ["First Name", "id"]
    assert template.target(["Zoé Ann", "nul"]) == Sequence(Path("{x}/Zoé Ann"), "_nul-", 4, ".png")


@pytest.mark.parametrize("output", ["{}.mp4", "{a.mp4", "a}.mp4", "a.{ending}"])
def test_a_name_that_cannot_be_filled_in_is_a_wrong_call(output):
    with pytest.raises(WrongCall):
        OutputName.parse(output, Options())
