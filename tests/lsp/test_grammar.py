"""The TextMate grammar keeps to the expressions that Python's `re` reads the same way."""

import json
import re
from pathlib import Path

import pytest

from gaffe._syntax.tokens import tokens_of

ROOT = Path(__file__).parents[2]
GRAMMAR = json.loads((ROOT / "editors/vscode/gaffe.tmLanguage.json").read_text())
RULES = [
    (re.compile(rule.get("match") or f"(?s){rule['begin']}.*?{rule['end']}"), rule)
    for rule in GRAMMAR["patterns"]
]


def scopes(text):
    """At each place the first rule that matches wins."""
    at = 0
    while at < len(text):
        match, rule = next(
            ((found, rule) for form, rule in RULES if (found := form.match(text, at))), (None, {})
        )
        for group, named in rule.get("captures", {0: rule} if rule else {}).items():
            yield match[int(group)], named["name"]
        at = match.end() if match else at + 1


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            'circle ball(2, fill: "#fff"); # a "b',
            ["entity.name.type", "variable.other", "constant", "variable.parameter", "string", "comment"],
        ),
        (
            "for i in 0..5s {",
            ["keyword.control", "variable", "keyword.control", "constant", "keyword.operator", "constant"],
        ),
        (
            "to(a.if, ease: in);",
            ["entity.name.function", "variable", "variable.other.property", "variable.parameter", "variable"],
        ),
        ("if format and (true) {", ["keyword.control", "variable", "keyword.operator", "constant.language"]),
        (
            "action hop() { let é2 = 5%;",
            ["storage", "entity.name.function", "storage", "variable", "keyword.operator", "constant"],
        ),
    ],
)
def test_lines(line, expected):
    assert [scope[: len(start)] for (_, scope), start in zip(scopes(line), expected, strict=True)] == expected


def test_it_finds_the_same_literals_and_comments_as_the_parser():
    text = "\n".join(path.read_text("utf-8") for path in sorted(ROOT.glob("examples/*/*.g")))
    found = list(scopes(text))
    tokens = tokens_of(text)
    for kind, start in {"NUMBER": "constant.numeric", "STRING": "string", "COMMENT": "comment"}.items():
        assert [word for word, scope in found if scope.startswith(start)] == [
            each.text for each in tokens if each.kind == kind
        ]
