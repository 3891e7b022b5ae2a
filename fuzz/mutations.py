"""Changes that get past a reader's first checks more often than changed bytes do."""

from __future__ import annotations

import re
from collections import deque
from contextlib import suppress
from functools import cache, lru_cache
from random import Random

import atheris

from fuzz import samples
from gaffe._base.diagnostics import Report, ScriptError
from gaffe._base.source import Source
from gaffe._library import catalog
from gaffe._library.nodes.scenes import SCENE
from gaffe._library.settings import SETTINGS
from gaffe._model import timing
from gaffe._score import types
from gaffe._score.declarations import REQUIRED, Builtin, Parameter
from gaffe._syntax import tree
from gaffe._syntax.parser import parse_script

_NUMBERS = "0 0 1 1 2 3 -1 0.5 0.999999 -0.5 7 60 300 -300 1e-9 1e-40 1e4 1e6 -1e7 1e9 1e12 1e40"
_NUMBERS_OF_FILES = [*_NUMBERS.split(), "1e308", "1e-320", "1e999", "nan", "-0", "9" * 4400, "²", "٣"]
_WORD = re.compile(rb"-?[\d.]+|\w+")
# In these forms <x> stands for a value of the sort x, and <name> for a name that the script has.
_VALUES = {
    "n": f"{_NUMBERS} {_NUMBERS}"
    " time/1s <n>*time/1s 1-time/1s 1/(time/1s-0.3) <node>.x <pair>.y <name> <n>*<n>"
    " random(<n>,<n>) pow(<n>,<n>) <truth>?<n>:<n> [<n>,<n>][<n>] <node>.<property> len(<list>)",
    "time": "0s 0s 1s 1s 0.5s 0.3s 1f 1ms 2s 1e-9s 9999s <n>*1s time random(0s,1s) <name>",
    "angle": "0deg 30deg 180deg -90deg 360deg <n> <n>*1deg <node>.angle",
    "pair": "(<n>,<n>) (<n>,<n>) (0,0) (160,90) <node>.at <node>.world pointer.at <pair>*<n> <pair>/<n>",
    "truth": "true false time<0.5s time>0.5s <n><<n> <any>==<any> touching(<node>,<node>) pressed('space')",
    "string": """'' 'go' 'space' '\t' 'a\nb' 'שלום' '\u0301' 'M0,0' 'M0,0L0,0Z' 'M0,0L9,9'
        'M0,0Q90,0,9,90Z' str(<any>)
        'star.png' 'star*.png' 'kid.svg' 'kid.svg#a' 'kid.yaml' 'wave.bvh' 'chime.wav' 'other.g' 'park.lm' '.'
        'morph' 'border' 'background' 'flap' <color> <string>+<string> <truth>?<string>:<string>""",
    "color": "'red' 'none' '#0000' '#fc08' <node>.fill <truth>?<color>:<color> lerp(<color>,<color>,<n>)",
    "paint": "<color> <color> linear([<color>,<color>]) radial([(<color>,<n>),<color>]) linear(<list>)",
    "ease": "linear in out bounce elastic overshoot anticipate steps(<n>) bezier(<n>,<n>,<n>,<n>) <name>",
    "transition": "cut dissolve(<time>) wipe(<time>) iris(<time>) dip(<time>)",
    "node": "<own> <own> <own> <own> <own> <own>.<own> <own>[<n>] camera pointer captions self hit.a <name>"
    " <truth>?<own>:<own> [<own>,<own>][<n>]",
    "region": "flap 'flap'",
    "list": "[] [<any>] [<n>,<n>] [<node>,<node>] [<pair>,<pair>] [<color>,<color>] <n>..<n> <list>+<list>",
    "any": "<n> <n> <time> <angle> <pair> <truth> <string> <paint> <ease> <transition> <node> <list> <name>"
    " <function> <function> <any>+<any> <any>*<any> -<any> <truth>?<any>:<any> <node>.<property>",
}
_SORT_OF = {
    types.NUMBER: "n",
    types.TIME: "time",
    types.ANGLE: "angle",
    types.PAIR: "pair",
    types.TRUTH: "truth",
    types.STRING: "string",
    types.COLOR: "color",
    types.PAINT: "paint",
    types.EASE: "ease",
    types.TRANSITION: "transition",
    types.NODE: "node",
    types.REGION: "region",
}
# @ stands for the statement that was there, $ for a new name, and % for a value that `v$` is then used as.
_AROUND_MEMBERS = [
    "<compound> { @ }",
    "<compound> { @ <operation> }",
    "<compound> { <operation> <compound> { @ } }",
    "@ <operation>",
    "<operation> @",
    "<operation> <operation> @",
    "@ <member>",
    "@ @",
    "",
    "if <truth> { <operation> } else { @ }",
    "for v$ in [%, %] { @ <operation> }",
    "for i in <list> { @ }",
    "let v$ = %; <operation> @",
    "let v$ = %; <scene> { <declaration> @ }",
    "scene $() { <declaration> let v$ = %; @ } set(ball, x: len(str($.v$))); <operation>",
    "<scene> { @ } <scene> { <declaration> <operation> }",
    "action $(v$) { <operation> @ } $(%);",
    "action $(v$) { @ if <truth> { $(%); } <operation> } $(%);",
    "let v$ = %; spawn(<made>); @",
    "remove(<node>); @",
    "keys(<node>) { at(<time>, <sets>); at(<time>, <sets>); } @",
]
_AROUND_DECLARATIONS = [
    "@ <declaration>",
    "@ <declared>",
    "",
    "group $() { @ }",
    "<node_head> { @ }",
    "for v$ in [%, %] { @ <declaration> }",
    "var v$ = %; @ <declaration> on press { set(v$, %); <operation> }",
    "var v$ = %; @ on press { to(v$, %, over: <time>); }",
    "let v$ = %; @ <declaration>",
    "param v$ = %; @ <declaration>",
    "<setting> @",
    "@ on <event> { <operation> }",
    "@ on press { <member> }",
    "@ circle $(999); on hit($, <node>) { f$(hit); } action f$(hit) { <operation> }",
    "actor $(v$ = %) { @ <operation> } $ one$();",
    "@ actor $(v$) { <declaration> action f() { <operation> } } $ one$(%); on press { one$.f(); }",
    "@ actor $(v$) { <declaration> <member> } flock all$($(%), count: 3);",
    "@ actor $(v$) { <declaration> on <event> { <operation> } <operation> } on press { spawn($(%)); }",
]
_accepted: deque[str] = deque(maxlen=500)


def remember(script: str) -> None:
    """A script with one fault seldom loses it again, so most changes start from one that ran."""
    if len(script) < 900:
        _accepted.append(script)


def of_text(data: bytes, most: int, seed: int) -> bytes:
    random, words, lines = Random(seed), list(_WORD.finditer(data)), data.splitlines(keepends=True)
    if not words or random.random() < 0.5:
        return atheris.Mutate(data, most)
    if random.random() < 0.3:
        place = random.randrange(len(lines))
        lines[place : place + random.randrange(3)] = random.choices(lines, k=random.randrange(3))
        return b"".join(lines)[:most]
    word = random.choice(words)
    is_number = word[0][-1:].isdigit()
    new = random.choice(_NUMBERS_OF_FILES).encode() if is_number else random.choice(words)[0]
    if random.random() < 0.2:
        return data.replace(word[0], new)[:most]
    return (data[: word.start()] + new + data[word.end() :])[:most]


def of_script(data: bytes, most: int, seed: int) -> bytes:
    random, text = Random(seed), data.decode(errors="replace")
    if random.random() < 0.05:
        return of_text(data, most, seed + 1)
    if _accepted and random.random() < 0.85:
        text = (
            random.choice(_accepted) if random.random() < 0.6 else random.choice(samples.scripts()).decode()
        )
    return _Writer(text, random).changed().encode()[:most]


@lru_cache(maxsize=1000)
def _forms(text: str) -> list[tree.Form]:
    with suppress(ScriptError):
        return list(tree.walk(parse_script(Source("script", text), Report())))
    return []


@cache
def _borrowed(declares: bool) -> list[str]:
    """The statements of all the seeds."""
    forms = (form for script in samples.scripts() for form in _forms(script.decode()))
    commands = (form for form in forms if isinstance(form, tree.Command) and form.word != "anime")
    return sorted({form.span.source.text[_extent(form)] for form in commands if bool(form.name) == declares})


def _extent(command: tree.Command) -> slice:
    """With its block or its `;`."""
    depth = 0
    for mark in re.compile(r"[{};]").finditer(command.span.source.text, command.span.end):
        depth += {"{": 1, "}": -1, ";": 0}[mark[0]]
        if depth <= 0:
            return slice(command.span.start, mark.end())
    return slice(command.span.start, command.span.end)


class _Writer:
    """Makes one change to a script. It writes calls from the declarations of the built-ins."""

    def __init__(self, text: str, random: Random) -> None:
        self._text, self._random, self._forms = text, random, _forms(text)
        self._commands = [form for form in self._forms if isinstance(form, tree.Command)]
        self._kinds = {each.name.text: each.word for each in self._commands if each.name} or {"a": "circle"}
        self._fuel, self._favoured = 60, {}

    def changed(self) -> str:
        if not self._commands:
            return self._text
        choose = self._random.choice
        place, new = choose([self._statement, self._statement, self._argument, self._value])(self._command())
        return self._text[: place.start] + new + self._text[place.stop :]

    def _command(self) -> tree.Command:
        return self._random.choice(
            [each for each in self._commands if each.word != "anime"] or self._commands
        )

    def _statement(self, command: tree.Command) -> tuple[slice, str]:
        form = self._random.choice(
            _AROUND_DECLARATIONS if command.word in catalog.NODE_KINDS else _AROUND_MEMBERS
        )
        name, sort = self._new_name(), self._random.choice(["n", "n", "node", "node", *_VALUES])
        forms = [f"<{sort}>", f"(time > 0.5s ? <{sort}> : <{sort}>)"]
        values = [self._filled(self._random.choice(forms)) for _ in range(form.count("%"))]
        self._favoured = {sort: f"v{name}"} if values else {}
        filled, place = self._filled(form.replace("$", name).replace("%", "\0")), _extent(command)
        return place, re.sub("\0", lambda _: values.pop(), filled, count=len(values)).replace(
            "@", self._text[place]
        )

    def _argument(self, command: tree.Command) -> tuple[slice, str]:
        builtin = self._builtin(command.word)
        given = list(command.call.arguments)
        if builtin is None or not builtin.parameters:
            return self._value(command)
        parameter = self._random.choice(builtin.parameters)
        names = [
            each.name.text if each.name else other.name
            for each, other in zip(given, builtin.parameters, strict=False)
        ]
        if parameter.name in names:
            span = given[names.index(parameter.name)].value.span
            return slice(span.start, span.end), self._fitting(parameter)
        end = command.call.span.end - 1
        return slice(end, end), f"{', ' * bool(given)}{parameter.name}: {self._fitting(parameter)}"

    def _value(self, command: tree.Command) -> tuple[slice, str]:
        arguments = [form for form in self._forms if isinstance(form, tree.Argument | tree.Definition)]
        values = [
            form for each in arguments for form in tree.walk(each.value) if isinstance(form, tree.Expression)
        ]
        old, sort = self._random.choice(values or [command.call]), "any"
        if isinstance(old, tree.Number) and self._random.random() < 0.9:
            sort = {"": "n", "%": "n", "deg": "angle"}.get(old.unit, "time")
        elif isinstance(old, tree.Name | tree.String) and self._random.random() < 0.7:
            sort = "node" if isinstance(old, tree.Name) else "string"
        return slice(old.span.start, old.span.end), self._filled(f"<{sort}>")

    def _builtin(self, word: str) -> Builtin | None:
        return next((each for each in [*catalog.ALL, SCENE] if each.name == word), None)

    def _filled(self, form: str) -> str:
        return re.sub(r"<(\w+)>", lambda hole: self._piece(hole[1]), form)

    def _piece(self, sort: str) -> str:
        choose = self._random.choice
        self._fuel -= 1
        if sort in self._favoured and self._random.random() < 0.6:
            return self._favoured[sort]
        if sort in _VALUES:
            forms = _VALUES[sort].replace("\n    ", " ").split(" ")
            form = choose([form for form in forms if form and (self._fuel > 0 or "<" not in form)] or ["1"])
            return f"({self._filled(form)})" if "?" in form else self._filled(form)
        match sort:
            case "own":
                return choose(list(self._kinds))
            case "name":
                return choose([*re.findall(r"(?:let|var|param|for) (\w+)", self._text), "a", "time/1s"])
            case "property":
                return choose(self._kind_of(self._piece("own")).parameters).name
            case "sets":
                return self._sets(self._piece("own"))
            case "member" | "declared":
                return choose(_borrowed(sort == "declared"))
            case "setting":
                return f"{(setting := choose(SETTINGS.parameters)).name} = {self._fitting(setting)};"
            case "declaration":
                return f"{self._piece('node_head')};"
            case "node_head":
                return self._call(choose(list(catalog.NODE_KINDS.values())), f" {self._new_name()}")
            case "scene":
                return self._call(SCENE, f" {self._new_name()}")
            case "made":
                actors = [f"{name}()" for name in re.findall(r"actor (\w+)", self._text)]
                return choose([*actors, self._call(choose(list(catalog.NODE_KINDS.values())))])
        family = {"function": catalog.FUNCTIONS, "compound": catalog.COMPOUNDS, "event": catalog.EVENTS}
        call = self._call(choose(list(family.get(sort, catalog.OPERATIONS).values())))
        return call if sort in family else f"{call};"

    def _call(self, builtin: Builtin, name: str = "") -> str:
        share = min(0.5, 1.5 / max(1, len(builtin.parameters)))
        given = {
            each.name: self._fitting(each)
            for each in builtin.parameters
            if each.default is REQUIRED or self._random.random() < (0.8 if each is timing.OVER else share)
        }
        written = [f"{key}: {value}" for key, value in given.items()]
        if getattr(builtin, "sets_properties", False) and "value" not in given:
            written.append(self._sets(given["target"]))
        return f"{builtin.name}{name}({', '.join(written)})"

    def _kind_of(self, name: str) -> Builtin:
        return self._builtin(self._kinds.get(name, name)) or catalog.NODE_KINDS["group"]

    def _sets(self, node: str) -> str:
        parameter = self._random.choice(self._kind_of(node).parameters or timing.OPTIONS)
        return f"{parameter.name}: {self._fitting(parameter)}"

    def _fitting(self, parameter: Parameter) -> str:
        sort, choose = parameter.arg_type, self._random.choice
        if parameter.declares and self._fuel > 0 and self._random.random() < 0.8:
            return self._piece("made")
        if sort.words and self._random.random() < 0.6:
            return choose(sort.words)
        if not sort.types or self._random.random() < 0.05:
            return self._piece("any")
        kind = choose(sort.types)
        if kind.element is None:
            return self._piece(_SORT_OF.get(kind, "any"))
        item = f"<{_SORT_OF.get(kind.element, 'any')}>"
        if kind == types.range_of(kind.element):
            return self._filled(f"{item}..{item}")
        return self._filled(f"[{', '.join([item] * self._random.randrange(4))}]")

    def _new_name(self) -> str:
        return f"n{self._random.randrange(1000)}"
