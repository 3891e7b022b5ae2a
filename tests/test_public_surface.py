"""A released name is kept for good. Add new ones to public_names.txt; never take one out."""

import inspect
from pathlib import Path

import click

import gaffe
from gaffe._cli.main import cli
from gaffe._library import catalog
from gaffe._library.placement import COMMON
from gaffe._library.sets import SCENE
from gaffe._library.settings import ANIME, SETTINGS


def names_now():
    """Each line is a thing with its parts. A part that can be given by position is listed with its position."""
    for name in gaffe.__all__:
        thing = getattr(gaffe, name)
        members = {
            f"{name}.{word}": getattr(thing, word, None)
            for word in [*vars(thing), *getattr(thing, "__annotations__", ())]
            if word[0] != "_"
        }
        for label, member in {name: thing, **(members if inspect.isclass(thing) else {})}.items():
            parameters = inspect.signature(member).parameters.values() if inspect.isfunction(member) else ()
            yield (
                f"python:{label}",
                [
                    each.name + f"@{place}" * (each.kind < each.KEYWORD_ONLY)
                    for place, each in enumerate(parameters)
                ],
            )
    for name, command in cli.commands.items():
        yield (
            f"command:{name}",
            [flag for each in command.params if isinstance(each, click.Option) for flag in each.opts],
        )
    yield "properties:common", [each.name for each in COMMON]
    yield "settings:all", list(SETTINGS.parameter)
    for builtin in (*catalog.ALL, SCENE, ANIME):
        placed = [each.name for each in builtin.parameters if not each.named]
        own = [each for each in builtin.parameters if each not in COMMON]
        parts = [each.name + ("" if each.named else f"@{placed.index(each.name)}") for each in own]
        yield (
            f"{type(builtin).__name__}:{builtin.name}",
            parts + [f"{each.name}={word}" for each in own for word in each.sort.words],
        )


def test_the_public_surface_is_as_recorded():
    recorded = Path(__file__).with_name("public_names.txt").read_text().splitlines()
    assert {(words[0], part) for words in map(str.split, recorded) for part in ["", *words[1:]]} == {
        (thing, part) for thing, parts in names_now() for part in ["", *parts]
    }
