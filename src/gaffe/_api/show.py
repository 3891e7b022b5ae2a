"""A film that is played live, by a game's own loop or by the player."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from gaffe._api import typed
from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault, ScriptError
from gaffe._base.samples import Samples
from gaffe._base.source import Source
from gaffe._compiler.definitions import as_written
from gaffe._display.reel import Lens
from gaffe._driver.input_logs import happening_of
from gaffe._driver.performance import Performance
from gaffe._driver.production import Production
from gaffe._driver.readings import plain
from gaffe._score import types
from gaffe._score.expressions import EMPTY_ENV, Expr, Read
from gaffe._score.score import NO_ROW

_EXPRESSIONS_KEPT = 256


class Show:
    """`Film.start` makes one. It moves in steps of 1/120 s, however its time is handed to it, and has no end.

    A fault of the script raises ScriptError, and a wrong argument ValueError.
    """

    def __init__(self, _production: Production) -> None:
        self._production, self._performance = (
            _production,
            Performance(_production, Lens(_production.score.size)),
        )
        self._compiled: dict[str, Expr] = {}

    @property
    def time(self) -> float:
        """Seconds since it started."""
        return float(self._performance.clock)

    def advance(self, seconds: float | Fraction) -> None:
        self._performance.advance(typed.seconds("seconds", seconds))

    def send(self, event: str, **details: Any) -> None:
        """An event as an input log has it: `x` and `y` in frame pixels, a `key`, or a signal's `name`."""
        with _as_value_error():
            happening = happening_of(event, details)
        self._performance.send(happening)

    def set(self, target: str, value: Any = None, /, **properties: Any) -> None:
        """As the operation: `set("ball", x=120)`, or `set("score", 3)`. Angles are radians, times seconds."""
        typed.expect("target", target, str, 'a name, such as "ball"')
        changes = {f"{target}.{name}": given for name, given in properties.items()}
        for text, given in (changes | ({} if value is None else {target: value})).items():
            with _as_value_error():
                self._set(text, given)

    def get(self, expression: str) -> Any:
        """The value of any expression, as `gaffe probe` gives it."""
        typed.expect("expression", expression, str, 'text, such as "ball.x"')
        with self._performance.posed() as pose:
            return plain(self._expression(expression).evaluate(pose, EMPTY_ENV))

    def picture(self) -> Pixels:
        """Height × width × 4 bytes of straight RGBA."""
        return self._performance.picture()

    def sound(self) -> Samples:
        """What was heard in the time advanced since the last call, at most the last 10 s of it.

        It is n × 2 floats at 48 kHz, and runs 25 ms behind the picture.
        """
        return self._performance.sound()

    def _expression(self, text: str) -> Expr:
        if text not in self._compiled:
            if len(self._compiled) >= _EXPRESSIONS_KEPT:
                self._compiled.clear()
            self._compiled[text] = self._production.compiled.expression(Source("<expression>", text))
        return self._compiled[text]

    def _set(self, text: str, given: Any) -> None:
        read = self._expression(text)
        if not isinstance(read, Read):
            raise Fault(
                f"`{text}` is not a property or a var", 'write `set("ball", x=1)` or `set("score", 1)`'
            )
        with self._performance.posed() as pose:
            node = read.operands[0].evaluate(pose, EMPTY_ENV)
        parameter, channels = node.property(read.name), self._performance.stage.runner.state.channels
        if parameter.constant or parameter.read_only:
            raise Fault(f"`{text}` cannot be changed")
        if node.row == NO_ROW and node.template is None:
            raise Fault(
                f"the script does not name `{node}`, so it can only be read", "name its list with a `let`"
            )
        unfit = Fault(f"`{text}` takes {parameter.arg_type.description}, not {given!r}")
        is_pair = isinstance(given, tuple | list) and read.type.element is None
        try:
            value = self._expression(as_written(given, types.PAIR if is_pair else read.type))
        except ScriptError:
            raise unfit from None
        if not parameter.arg_type.takes(value.type):
            raise unfit
        with self._performance.posed() as pose:
            new = value.evaluate(pose, EMPTY_ENV)
        new = parameter.arg_type.convert(new) if parameter.arg_type.convert else new
        halves = (
            zip(parameter.halves, (new.real, new.imag), strict=True)
            if parameter.halves
            else [(read.name, new)]
        )
        for name, part in halves:
            channels.set(node, name, part, self._performance.now)


@contextmanager
def _as_value_error() -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise ValueError(fault.in_one_line) from None
