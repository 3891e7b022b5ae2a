"""A released name is kept for good. Run this file to add new ones to public_names.txt; never take one out.

Each line is a thing with its parts. `x@1` can be given by position, `x?0` has that default, `x=word` takes
that word, and `needs:x,y` are all that cannot be left out.
"""

import inspect
import re
from fractions import Fraction
from pathlib import Path

import click

import gaffe
from gaffe._base.diagnostics import Report
from gaffe._base.files import Files
from gaffe._cli.main import cli
from gaffe._library import catalog
from gaffe._library.bundles import bundled
from gaffe._library.placement import COMMON
from gaffe._library.sets import SCENE
from gaffe._library.settings import ANIME, SETTINGS
from gaffe._score.declarations import REQUIRED
from gaffe._syntax import tree
from gaffe._syntax.parser import parse_script

RECORD = Path(__file__).with_name("public_names.txt")
PROTOCOLS = ("__len__", "_repr_html_")


def parts(placed, named, defaults, needed):
    """Only a plain default is recorded, since others have no text that lasts."""
    plain = {name: value for name, value in defaults.items() if isinstance(value, int | float | complex | Fraction | str | tuple)}  # fmt: skip
    return [
        *(f"{name}@{place}" for place, name in enumerate(placed)),
        *named,
        *(re.sub(r"\s", "", f"{name}?{getattr(value, 'css', value)}") for name, value in plain.items()),
        f"needs:{','.join(needed)}",
    ]


def signature(function):
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    return parts(
        [
            each.name + "/" * (each.kind is each.POSITIONAL_ONLY)
            for each in given
            if each.kind < each.VAR_POSITIONAL
        ],
        [
            each.name if each.kind is each.KEYWORD_ONLY else "**"
            for each in given
            if each.kind >= each.KEYWORD_ONLY
        ],
        {each.name: each.default for each in given},
        [each.name for each in given if each.default is each.empty and each.kind is not each.VAR_KEYWORD],
    )


def python_names():
    for name in gaffe.__all__:
        thing = getattr(gaffe, name)
        if inspect.isfunction(thing):
            yield f"python:{name}", signature(thing)
            continue
        yield f"python:{name}", [base.__name__ for base in thing.__bases__]
        own = vars(thing([])) if issubclass(thing, Exception) else inspect.get_annotations(thing)
        for word, member in (vars(thing) | own).items():
            if word[0] != "_" or word in PROTOCOLS:
                yield f"python:{name}.{word}", signature(member) if inspect.isfunction(member) else ["value"]


def commands():
    for name, command in {"gaffe": cli, **cli.commands}.items():
        options = [each for each in command.params if isinstance(each, click.Option)]
        yield (
            f"command:{name}",
            parts(
                [each.name + "..." * (each.nargs < 0) for each in command.params if each not in options],
                [
                    flag + "=" * (not each.is_flag) + "..." * each.multiple
                    for each in options
                    for flag in each.opts
                ],
                {each.opts[-1]: each.default for each in options if not each.is_flag},
                [each.opts[-1] for each in command.params if each.required],
            ),
        )


def arguments(parameters):
    """The common properties are recorded once, by themselves."""
    own = [each for each in parameters if parameters is COMMON or each not in COMMON]
    return [
        *parts(
            [each.name for each in parameters if not each.named],
            [each.name for each in own if each.named] + ["common"] * (len(own) < len(parameters)),
            {each.name: each.default for each in own},
            [each.name for each in own if each.default is REQUIRED],
        ),
        *(f"{each.name}={word}" for each in own for word in each.sort.words),
    ]


def builtins():
    yield "properties:common", arguments(COMMON)
    yield "settings:all", [re.sub(r"@\d+$", "", part) for part in arguments(SETTINGS.parameters)]
    for builtin in (*catalog.ALL, SCENE, ANIME):
        traits = [
            trait for trait in ("bare", "variadic", "sets_properties") if getattr(builtin, trait, False)
        ]
        label = f"{type(builtin).__name__}:{builtin.name}"
        yield label + ".bare" * ("bare" in traits), arguments(builtin.parameters) + traits
        if entry := getattr(builtin, "entry", None):
            yield f"{label}.{entry.name}", arguments(entry.parameters)


def motions():
    for each in parse_script(Files().read_source(bundled("gaffe:motions")), Report()).statements:
        if isinstance(each, tree.Routine) and each.name.text[0] != "_":
            defaults = {
                given.name.text: given.default and given.default.span.text for given in each.parameters
            }
            needed = [name for name, default in defaults.items() if default is None]
            yield f"gaffe:motions.{each.name.text}", parts(defaults, [], defaults, needed)


def now():
    return [
        (thing, part)
        for thing, found in (*python_names(), *commands(), *builtins(), *motions())
        for part in found
    ]


def recorded():
    return [
        (thing, part) for thing, *found in map(str.split, RECORD.read_text().splitlines()) for part in found
    ]


def test_nothing_public_has_gone_or_changed():
    assert set(recorded()) - set(now()) == set()


def test_all_that_is_public_is_recorded():
    assert set(now()) - set(recorded()) == set(), "run `python tests/test_public_surface.py`"


if __name__ == "__main__":
    things = {}
    for thing, part in dict.fromkeys([*recorded(), *now()]):
        things.setdefault(thing, [thing]).append(part)
    RECORD.write_text("".join(" ".join(words) + "\n" for _, words in sorted(things.items())))
