"""The shape of the tree, also for text with errors. tests/language has the messages."""

import ast
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaffe._base.diagnostics import ScriptError
from gaffe._base.source import Source
from gaffe._syntax import tree
from gaffe._syntax.parser import parse, parse_expression

POND = (Path(__file__).parents[2] / "examples/pond/pond.g").read_text("utf-8")


def parsed(text):
    return parse(Source("a.g", text))


def bracketed(form):
    """With brackets around each operator and its operands."""
    if not isinstance(form, tree.Operator):
        return form.span.text
    inner = [bracketed(each) for each in form.operands]
    if form.symbol == "?:":
        return "({} ? {} : {})".format(*inner)
    return f"({form.symbol} {inner[0]})" if len(inner) == 1 else f"({f' {form.symbol} '.join(inner)})"


def joined(operand, operators):
    return st.tuples(operand, st.lists(st.tuples(st.sampled_from(operators), operand), max_size=2)).map(
        lambda parts: " ".join([parts[0], *(f"{symbol} {each}" for symbol, each in parts[1])])
    )


SUMS = joined(st.sampled_from(["a", "-b", "- -2", "c.x"]), ["+", "-", "*", "/"])
TESTS = st.builds(
    "{}{} {} {}".format, st.sampled_from(["", "not "]), SUMS, st.sampled_from(["<", "=="]), SUMS
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TESTS, st.sampled_from(["and", "or"]), TESTS)
def test_operators_bind_as_they_do_in_python(left, symbol, right):
    text = f"{left} {symbol} {right}"
    ours = bracketed(parse_expression(Source("a", text)))
    assert ast.dump(ast.parse(ours)) == ast.dump(ast.parse(text))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("a or b and c", "(a or (b and c))"),
        ("a ? b : c ? d : e", "(a ? b : (c ? d : e))"),
        ("a ? b ? c : d : e or f", "(a ? (b ? c : d) : (e or f))"),
        ("0..n - 1 == r", "((0 .. (n - 1)) == r)"),
        ("in + not", "(in + not)"),
    ],
)
def test_choices_ranges_and_keywords_as_names(text, meant):
    assert bracketed(parse_expression(Source("a", text))) == meant


@pytest.mark.parametrize("text", ["0 < a < 9", "1..2..3", "a ? b", "1 2", "(1, 2, 3)", "2(3)", ""])
def test_what_is_no_expression(text):
    with pytest.raises(ScriptError):
        parse_expression(Source("a", text))


def test_a_broken_statement_is_kept_for_editors_and_hidden_from_the_compiler():
    script = parsed("let a = 1;\ngroup g(at: (1, ) { circle c(3); }\nlet b = ;\nlet c = 2\nnop();")
    assert [span.text[:7] for span in script.written.values()] == [
        "let a =",
        "group g",
        "let b =",
        "let c =",
        "nop();",
    ]
    assert [each.span.text for each in script.statements] == ["let a = 1", "let c = 2", "nop()"]
    group = list(script.written)[1]
    assert (group.name.text, group.call.arguments[0].name.text, group.body.statements[0].name.text) == (
        "g",
        "at",
        "c",
    )
    assert [error.line for error in script.errors] == [2, 3, 4] and {"g", "b"} <= script.unread


def test_an_open_block_reaches_to_the_end_of_the_text():
    script = parsed(text := "action a(x) { for i in 0..2 { move(x, ")
    [action] = script.written
    [loop] = action.body.written
    assert script.is_cut_short and loop.body.end == len(text) and next(iter(loop.body.written)).word == "move"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, len(POND)), st.integers(0, 20), st.text('(){}[];,.:?="#a1 \n', max_size=3))
def test_any_damage_gives_a_tree_whose_whole_statements_lack_nothing(start, length, typed):
    text = POND[:start] + typed + POND[start + length :]
    script = parsed(text)
    for form in tree.walk(script):
        assert 0 <= form.span.start <= form.span.end <= len(text)
        assert script.is_cut_short or not isinstance(form, tree.Name) or form.text
    assert script.errors or len(script.written) == len(script.statements)


@pytest.mark.parametrize(
    "text",
    [
        "let a = " + "-" * 5000 + "1;",
        "let a = " + "b ? 1 : " * 5000 + "1;",
        "if a {} else " * 5000 + "{}",
        "if a {" * 101 + "f(" * 101 + ")" * 101 + ";" + "}" * 101,
    ],
    ids=lambda text: text[:16],
)
def test_long_chains_and_the_deepest_nesting_fit_in_pythons_usual_stack(text, request):
    limit = sys.getrecursionlimit()
    request.addfinalizer(lambda: sys.setrecursionlimit(limit))
    sys.setrecursionlimit(1000)
    assert not parsed(text).errors


def test_a_file_is_parsed_again_only_when_its_text_has_changed():
    first = parsed("let a = 1;")
    assert parsed("let a = 1;") is first and parse(Source("b.g", "let a = 1;")).span.source.name == "b.g"
    assert parsed("let a = 2;").statements[0].value.value == 2
