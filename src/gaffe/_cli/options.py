"""The arguments and options that commands share."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gaffe._base.diagnostics import ScriptError
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._base.times import When
from gaffe._cli import terminal

if TYPE_CHECKING:
    from gaffe._driver.production import Production

F = TypeVar("F", bound=Callable[..., Any])
Params = tuple[tuple[str, str], ...]
Size = tuple[int, int] | None
_TIME = re.compile(r"([0-9]{1,15}(?:\.[0-9]{0,20})?|\.[0-9]{1,20}) ?(s|ms|f)|0")


def _time(text: str) -> When:
    word = text.strip().lower()
    if word == "end":
        return When(Fraction(0), "end")
    if not (found := _TIME.fullmatch(word)):
        raise click.BadParameter(f"`{text}` is not a time; write it like `1.5s`, `250ms`, `36f` or `end`")
    amount = Fraction(found[1] or 0)
    return When(amount, "f") if found[2] == "f" else When(amount / 1000 if found[2] == "ms" else amount)


def _times(text: str) -> list[When]:
    return [_time(each) for each in text.split(",")]


def _rate(text: str) -> Fraction:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,20}|/[1-9][0-9]{0,9})?", text):
        raise click.BadParameter(f"`{text}` is not a rate; write it like `24`, `29.97` or `30000/1001`")
    return Fraction(text)


def _size(text: str) -> Size:
    from gaffe._driver.production import frame_size

    if not (found := re.fullmatch(r"([0-9]{1,9}) ?[xX×] ?([0-9]{1,9})", text.strip())):
        raise click.BadParameter(f"`{text}` is not a size; write it like `1080x1920`")
    return frame_size(int(found[1]), int(found[2]))


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise click.BadParameter(f"`{text}` sets nothing; write NAME=VALUE")
    return name.strip(), value


def time_option(*names: str, help: str, many: bool = False, **more: Any) -> Callable[[F], F]:
    """With `many`, it gives a list, to which a repeat of the option adds. Otherwise a repeat is refused."""

    def gathered(context: click.Context, option: click.Parameter, given: tuple[list[When], ...]) -> Any:
        times = [time for each in given for time in each]
        if len(times) > 1 and not many:
            hint = "; `gaffe sheet --at` shows several" * (names[0] == "--at")
            raise click.BadParameter(f"it takes one time, and is given {len(times)}{hint}")
        return times if many else next(iter(times), None)

    metavar = "T[,T...]" if many else "T"
    read = _times if many else lambda text: [_time(text)]
    return click.option(
        *names, type=read, multiple=True, callback=gathered, metavar=metavar, help=help, **more
    )


# Only for the shell to complete: a file that cannot be read gets a better message than click's.
FILE = click.Path(allow_dash=True, readable=False)
script = click.argument("script", required=False, type=FILE)
params = click.option(
    "--set", "params", type=_assignment, multiple=True, metavar="NAME=VALUE", help="Sets a param."
)
start = time_option("--from", "start", help="Begins at this time: 1.5s, 36f (0f is frame 1) or end.")
end = time_option("--to", "end", help="Stops before this time.")
length = time_option("--length", help="Runs for this long, whatever the script's own length.")
fps = click.option("--fps", type=_rate, metavar="N", help="Frames a second, in place of the script's.")
scale = click.option("--scale", type=float, default=1.0, metavar="K", help="Multiplies the frame's size.")
size = click.option("--size", type=_size, metavar="WxH", help="The frame's size, in place of the script's.")
transparent = click.option("--transparent", is_flag=True, help="Leaves the background out.")
jobs = click.option("--jobs", type=int, metavar="N", help="Threads that draw; all cores by default.")
input_log = click.option("--input", "log", type=FILE, metavar="LOG", help="Replays an input log.")
root = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    callback=lambda context, option, folder: folder and Root(folder),
    metavar="DIR",
    help="Refuses any file outside DIR, installed fonts too. By default, a script keeps to its git "
    "work tree, or else to its folder.",
)


def script_path(name: str | None) -> Path | None:
    """None stands for standard input."""
    return None if name is None or name == "-" else Path(name)


def compiled(
    name: str | None, assignments: Params, root: Root | None, log_name: str | None = None, size: Size = None
) -> Production:
    from gaffe._driver.input_logs import load_log
    from gaffe._driver.production import produce, read_script

    path, files = script_path(name), Files(root)
    if path is None and sys.stdin.isatty():
        terminal.say("note", "reading the script from standard input", "`gaffe --help` lists the commands")
    return produce(
        read_script(path, files),
        files,
        dict(assignments),
        log=() if log_name is None else load_log(Path(log_name), files),
        size=size,
    )


@contextmanager
def opened(
    name: str | None, assignments: Params, root: Root | None, log_name: str | None = None, size: Size = None
) -> Iterator[Production]:
    """Shows the script's warnings at once, and afterwards those that running it has added."""
    production = compiled(name, assignments, root, log_name, size)
    terminal.show(shown := production.report.diagnostics)
    try:
        yield production
    except ScriptError as error:
        raise ScriptError(each for each in error.diagnostics if each not in shown) from None
    terminal.show(each for each in production.report.diagnostics if each not in shown)
