import datetime

import numpy as np
import pytest
from support import errors, film, marked, near, probe, script, warnings

HEAD = 'let rows = table("t.csv");'


def read(folder, text, expression):
    (folder / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return probe(film("nop(1s);", HEAD, folder=folder), expression, 0)


@pytest.mark.parametrize(
    "text",
    [
        "name,units sold\nAda,1200.5\nBo,-3\n",
        "\ufeffName;Units Sold\r\nAda;1.200,5\r\nBo;-3\r\n",
        "Name\tUnits_Sold\nAda\t1 200,5\nBo\t\u22123\n".encode("utf-16"),
        "Sales, 2030\n\nname;units sold\nAda;1200,5\nBo;-3,0\n",
        'Sales,,\n,,\nname,units sold,\nAda,"$1,200.50",\nBo,($3.00),\nTotal,"$1,197.50",\n,,\nSource: us,,\n',
        "name;units sold\nAda;1.200,50 €\nBo;-3,00 €\n",
        ",name,units sold\n0,Ada,1200.5\n1,Bo,-3\n",
        "name,units sold,remark,more\nAda,1200.5\nBo,-3,,\n",
        "name,units sold\nAda,\uff11\uff12\uff10\uff10\uff0e\uff15\nBo,3-\n",
    ],
    ids=range(9),
)
def test_a_table_as_it_is_saved_reads_as_a_clean_one(tmp_path, text):
    assert read(tmp_path, text, "str(rows.name) + str(rows.units_sold)") == "[Ada, Bo][1200.5, -3]"


def test_a_column_has_one_type(tmp_path):
    text = "zip,share,era,Cost (k),mixed\n007,50%,1990s,3,1\n120,25%,2000s,4,two\n"
    both = 'rows[0].zip + rows[0].mixed + rows[0].era + str([sum(rows.share), rows[1]["Cost (k)"]])'
    assert read(tmp_path, text, both) == "00711990s[0.75, 4]"


def test_rows_make_nodes_and_may_be_picked_while_the_film_runs(tmp_path):
    (tmp_path / "t.csv").write_text("n\n" + "".join(f"{n * n}\n" for n in range(10)))
    head = HEAD + "for r in rows { circle c(r.n, x: rows[floor(time / 1s)].n + r.n); }"
    made = film("nop(4s);", head, folder=tmp_path)
    made.frame(50)
    assert probe(made, "[c[3].radius, c[3].x]", 2) == near([9, 13])


@pytest.mark.parametrize(
    ("text", "use", "place", "words"),
    [
        ("name,units\nA,1\n", "rows.unit", "unit", "no column `unit`"),
        ("name,units\nA,\nB,\n", "max(rows.units)", "max(rows.units)", "the column `units` is empty"),
        (
            "name,units\nA,1\nB,n/a\n",
            "max(rows.units)",
            "max(rows.units)",
            "`n/a`, at {}:3:3, is not a number",
        ),
        ("name,units\nA,1\nB,n/a\n", "rows[0].units * 2", "rows[0].units * 2", "`n/a`, at {}:3:3"),
        (
            "name,units\nA,1\nB,\n",
            "rows[0].units + rows[1].units",
            "rows[1].units",
            "at {}:3:3 has no value: it is empty",
        ),
        ("name,units\nA,1\nB,#N/A\n", "rows.units", "rows.units", "spreadsheet's error"),
        ("name;units\nA;1.200\n", "rows.units", "rows.units", "could be 1.200 or 1200"),
        ("units,Units \n1,2\n", "rows.UNITS", "UNITS", "two columns"),
        ("name,units\nA,1\nLee, B,2\nC,3\n", "rows", "2", "under no heading"),
        ("name,units\n", "rows", "name,units", "no rows"),
        ("", "rows", "", "empty"),
    ],
)
def test_slips(tmp_path, text, use, place, words):
    (tmp_path / "t.csv").write_text(text)
    (error,) = errors(script("nop(1s);", f"{HEAD} let a = {use};"), tmp_path)
    assert words.format(tmp_path / "t.csv") in error.message and marked(error) == place


def test_a_total_that_does_not_add_up_gets_a_warning(tmp_path):
    (tmp_path / "t.csv").write_text("name,units\nA,1\nB,2\nTotal,4\n")
    (warning,) = warnings(film("nop(1s);", HEAD, folder=tmp_path))
    assert warning.line == 4


@pytest.mark.parametrize("default", ["[]", 'table("t.csv")'])
def test_a_list_of_dicts_is_a_table(tmp_path, default):
    (tmp_path / "t.csv").write_text("other\n1\n")
    rows = [
        {"Day": datetime.date(2030, 1, 2), "n": np.float64(1.25), "m": None},
        {"Day": "soon", "n": 2, "m": 1e-7},
    ]
    made = film("nop(1s);", f"param rows = {default};", folder=tmp_path, rows=rows)
    assert (
        probe(made, "str(rows.day) + str([sum(rows.n), rows[1].m * 1e7])", 0) == "[2030-01-02, soon][3.25, 1]"
    )


def test_a_param_names_another_file(tmp_path):
    (tmp_path / "t.csv").write_text("n\n1\n")
    (tmp_path / "u.csv").write_text("n\n2\n")
    assert (
        probe(film("nop(1s);", 'param rows = table("t.csv");', folder=tmp_path, rows="u.csv"), "rows[0].n", 0)
        == 2
    )


def test_dicts_are_refused_for_a_param_that_is_no_table():
    (error,) = errors(script("nop(1s);", 'param name = "Ada";'), name=[{"a": 1}])
    assert "is set to a table" in error.message
