import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaffe._base.diagnostics import Report
from gaffe._base.source import Source
from gaffe._syntax import tree
from gaffe._syntax.formatter import formatted
from gaffe._syntax.parser import parse_script
from gaffe._syntax.tokens import tokens_of

EXAMPLES = [path.read_text("utf-8") for path in sorted(Path(__file__).parents[2].glob("examples/*/*.g"))]
TABLE = """keys(ball) {
  at(0.5s, x:   20, fill: "red",  y: -5);
  at(1s,   x: -120, fill: "gold", y: 40);
}
let a    = 1;
let long = 2;
"""


def fmt(text):
    return formatted(Source("a.g", text))


def meaning(text):
    forms = tree.walk(parse_script(Source("a.g", text), Report()))
    return [
        (type(form), [value for value in vars(form).values() if isinstance(value, str | Fraction | None)])
        for form in forms
    ]


@pytest.mark.parametrize(
    ("written", "laid_out"),
    [
        ("", ""),
        ("\n\n# alone  \n\n\n", "# alone\n"),
        ("circle  b (1 ,at :( 1,-2 ) ) ;", "circle b(1, at: (1, -2));\n"),
        ("let a=b?-c:d [ 0 ] . x-1;", "let a = b ? -c : d[0].x - 1;\n"),
        ("f(a?b:c,ease:in,on:not(x)and(y));", "f(a ? b : c, ease: in, on: not (x) and (y));\n"),
        ("for i in[1,2]{f(in - 1,in(2));}", "for i in [1, 2] { f(in - 1, in(2)); }\n"),
        ("let r=[0 .. 5,1. .. .5,1/3,1 /3,a/3,- 1];", "let r = [0..5, 1. .. .5, 1/3, 1 / 3, a / 3, -1];\n"),
        ("if(a){ }else{b();}", "if (a) {} else { b(); }\n"),
        ("a()\n\t{\n\n\tb();\n\n\n\n# c\n\n}", "a()\n{\n  b();\n\n  # c\n}\n"),
        (
            "g n(1,\n2) {\nf([\n1,#one\n],\n3\n);\n}",
            "g n(1,\n  2) {\n  f([\n    1,  #one\n  ],\n    3\n  );\n}\n",
        ),
        ("let a = 1\n+ 2;\nlet b = 3;", "let a = 1\n  + 2;\nlet b = 3;\n"),
        ('{\nf("a  \n\n\n   # b" ,1);\n}', '{\n  f("a  \n\n\n   # b", 1);\n}\n'),
        ("a(1,2,3); # x\nb();      # y\nc();       # z", "a(1, 2, 3);  # x\nb();         # y\nc();  # z\n"),
        ("f(1,   2);\nf(1, 2);\n\x1a", "f(1, 2);\nf(1, 2);\n"),
        (TABLE.replace("\n  ", "\n\t\t"), TABLE),
    ],
)
def test_layouts(written, laid_out):
    assert fmt(written) == laid_out
    assert fmt(laid_out) == laid_out


def respaced(text, gap_for):
    tokens = tokens_of(text)
    ends = ["\n" * (token.kind == "COMMENT") for token in tokens]
    return "".join(gap_for(token) + token.text + end for token, end in zip(tokens, ends, strict=True))


@settings(max_examples=30)
@given(st.sampled_from([*EXAMPLES, TABLE]), st.randoms(use_true_random=True))
def test_any_spacing_keeps_meaning_and_comments_and_settles_at_once(text, random):
    extra = ["", "", "", "", " ", "  ", "\t", "\n", "\n\n\n", " # it's {a} \"note\n"][: random.randint(5, 10)]
    share = random.choice([0.03, 1])
    messy = respaced(text, lambda token: token.gap + random.choice(extra) * (random.random() < share))
    tidy = fmt(messy)
    assert meaning(tidy) == meaning(text)
    assert re.findall("#.*", re.sub(r"[ \t]", "", tidy)) == re.findall("#.*", re.sub(r"[ \t]", "", messy))
    assert fmt(tidy) == tidy


@pytest.mark.parametrize("text", EXAMPLES, ids=range(len(EXAMPLES)))
def test_indentation_is_found_again(text):
    flat = "".join(re.sub(r"\n +", "\n", token.gap) + token.text for token in tokens_of(text))
    assert [len(line) - len(line.lstrip()) for line in fmt(flat).split("\n")] == [
        len(line) - len(line.lstrip()) for line in text.split("\n")
    ]
