from itertools import combinations

import pytest
from support import errors, film, marked, near, probe, script

COUNTRIES = ["Democratic Republic of the Congo", "Peru", "Bosnia and Herzegovina", "Papua New Guinea"]
TABLES = {
    "one": [("Only", 42)],
    "zeros": [("A", 0), ("B", 0)],
    "week": list(zip("MTWTFSS", [12.5, 18, -4.25, 22, 30, -9, 15], strict=True)),
    "debts": [("A", -3e-4), ("B", -1e-3)],
    "long": [(COUNTRIES[n % 4], (n - 2) * 13_400_000) for n in range(7)],
    "many": [(f"{COUNTRIES[n % 4]} {n}", (n * 37 % 50 - 10) * 123_456) for n in range(60)],
    "years": [(1960 + n, 3000 + n * n) for n in range(60)],
}


def head(kind, more=""):
    return f"""import "gaffe:charts"; param rows = [];
{kind}_chart c(rows, label: "name", value: "units", size: (700, 320), at: (350, 160){more});"""


def chart(kind, table, members="nop(1s);", more=""):
    rows = [{"name": name, "units": units} for name, units in TABLES[table]]
    return film(members, head(kind, more), (700, 320), rows=rows)


def each(made, part, expression, time=0):
    count = int(probe(made, f"len(c.{part})", 0))
    return probe(made, f"[{', '.join(expression.format(f'c.{part}[{n}]') for n in range(count))}]", time)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("kind", ["bar", "line"])
def test_texts_keep_apart_and_inside_and_can_be_read(kind, table):
    made, boxes = chart(kind, table), []
    for part in ["labels", "ticks", *["numbers"] * (kind == "bar")]:
        texts = each(made, part, "{0}.bounds + [{0}.size, {0}.visible ? 1 : 0]")
        for x, y, width, height, size, _ in (text for text in texts if text[-1]):
            # A box is 1.36 em high, of which letters fill about one.
            slack = 0.18 * size
            boxes.append((x + slack, y + slack, x + width - slack, y + height - slack))
            assert size >= 8 and y + slack >= 0 and y + height - slack <= 320 and -20 <= x <= 745 - width
    for a, b in combinations(boxes, 2):
        assert min(a[2], b[2]) <= max(a[0], b[0]) or min(a[3], b[3]) <= max(a[1], b[1])


@pytest.mark.parametrize(
    ("table", "more", "ticks"),
    [
        ("week", "", "-10 0 10 20 30"),
        ("long", ', prefix: "$"', "-$40M -$20M $0 $20M $40M $60M"),
        ("debts", ', format: ".2%"', "-0.10% -0.08% -0.06% -0.04% -0.02% 0.00%"),
    ],
)
def test_ticks_are_round(table, more, ticks):
    assert " ".join(each(chart("bar", table, more=more), "ticks", "{}.content")) == ticks.replace(
        "-", "\u2212"
    )


@pytest.mark.parametrize("kind", ["bar", "line"])
def test_a_chart_with_no_room_is_still_drawn(kind):
    tiny = head(kind).replace("(700, 320)", "(20, 10)")
    assert film("nop(1s);", tiny, (700, 320), rows=[{"name": "A", "units": 1}]).frame(1).min() < 255


def test_bars_and_dots_lie_where_the_ticks_say():
    for kind, part, end in (
        ("bar", "bars", "{0}.bounds[1] + ({0}.pivot.y == 0 ? {0}.size.y : 0)"),
        ("line", "dots", "{}.world.y"),
    ):
        made = chart(kind, "week")
        low, *_, high = each(made, "ticks", "{}.world.y")
        wanted = [low + (high - low) * (units + 10) / 40 for _, units in TABLES["week"]]
        assert list(each(made, part, end)) == near(wanted, 1)


@pytest.mark.parametrize(("kind", "shown"), [("bar", "c.bars[6].scale.y"), ("line", "c.line.trim")])
def test_a_chart_is_empty_until_it_grows(kind, shown):
    made = chart(kind, "week", "nop(1s); c.grow(over: 2s);")
    before, during, after = probe(made, shown, 0, 2.2, 3)
    assert before == 0 < during < after == 1 and len(made) == 72
    assert probe(chart(kind, "week"), shown, 0) == 1


@pytest.mark.parametrize("kind", ["bar", "line"])
@pytest.mark.parametrize(
    ("rows", "place", "words"),
    [
        ([{"name": "A", "unit": 1}], '"units"', "no column `units`"),
        (
            [{"name": "A", "units": 1}, {"name": "B", "units": "lots"}],
            "c(rows",
            "`lots`, in `rows[1]`, is not a number",
        ),
        ([{"name": "A", "units": 1}, {"name": "B"}], "c(rows", "it is empty"),
    ],
    ids=["column", "word", "gap"],
)
def test_a_slip_is_placed_in_the_users_script(kind, rows, place, words):
    (error,) = errors(script("c.grow();", head(kind)), rows=rows)
    assert words in error.message and place in marked(error) and error.line == 2


def test_a_size_that_is_one_number_is_named():
    (error,) = errors(
        script("nop(1s);", head("bar").replace("(700, 320)", "300")), rows=[{"name": "A", "units": 1}]
    )
    assert "`size` is a number" in error.message and "pair" in error.hints[0] and error.line == 2
