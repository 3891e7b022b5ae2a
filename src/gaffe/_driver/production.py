"""Takes a script from text to a Reel."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaffe._base import limits
from gaffe._base.decoding import check_text_size, read_stream
from gaffe._base.diagnostics import AlreadyReported, Fault, Report, ScriptError, WrongCall, printable
from gaffe._base.files import Files, unreadable
from gaffe._base.source import Source, Span, unify_line_ends
from gaffe._base.times import frame_count
from gaffe._compiler.script import Compiled, compile_script
from gaffe._counted.reel import CountedReel
from gaffe._display.excerpt import Excerpt
from gaffe._display.reel import Reel
from gaffe._score.score import Score

if TYPE_CHECKING:
    from gaffe._stage.reel import TimedReel
    from gaffe._stage.schedule.events import Log


@dataclass(frozen=True)
class Production:
    """`report` holds the warnings; drawing may add to them."""

    compiled: Compiled
    reel: CountedReel | TimedReel
    files: Files
    report: Report
    loaded: dict[object, Any]
    log: Log
    warnings_when_loaded: int

    @property
    def has_new_warnings(self) -> bool:
        return len(self.report.diagnostics) > self.warnings_when_loaded

    @property
    def score(self) -> Score:
        return self.compiled.score

    def shot(self, duration: Fraction, fps: Fraction) -> range:
        """The numbers, at `fps`, of the frames that `shot.from` and `shot.to` keep."""
        first, last = (self.score.settings[name] for name in ("shot.from", "shot.to"))
        pace, count = fps / self.score.fps, frame_count(duration, fps)
        start = frame_count(Fraction(max(1, first.value or 1) - 1), pace) + 1
        frames = range(start, min(count, count if last.value is None else frame_count(last.value, pace)) + 1)
        if count and not frames:
            own = frame_count(duration, self.score.fps)
            span = first.span if first.value else last.span
            self.report.error(
                span, "the shot holds no frames", f"keep `shot.from` ≤ `shot.to`, within 1 to {own}"
            )
            self.report.raise_errors()
        return frames


def read_script(path: Path | None, files: Files, most: int = limits.TEXT_BYTES) -> Source:
    """Or another text that the caller names. With no path, from standard input. Raises ScriptError."""
    name = str(path or "<stdin>")
    try:
        if path is None:
            return read_stream(sys.stdin.buffer, name)
        files.check_given(path)
        if not path.exists():
            path = files.find(path.name, path.parent, lambda fault: None)
        return files.read_source(path, most)
    except (Fault, OSError) as error:
        fault = error if isinstance(error, Fault) else unreadable(name, error)
        raise fault.as_error(Span(Source(name, ""))) from None


def script_from(text: str, folder: Path) -> Source:
    try:
        check_text_size(len(text), "<string>")
    except Fault as fault:
        raise fault.as_error(Span(Source("<string>", ""))) from None
    return Source("<string>", unify_line_ends(text.removeprefix("\ufeff")), folder)


def frame_size(width: int, height: int) -> tuple[int, int]:
    """A size that a caller gives in place of the script's."""
    if not 1 <= min(width, height) <= max(width, height) <= limits.FRAME_SIDE:
        hint = f"keep each side from 1 to {limits.FRAME_SIDE} pixels"
        raise WrongCall(f"a frame cannot be {width} × {height}", hint)
    return width, height


def _checked_prefix(prefix: str) -> str:
    if "/" in prefix or "\\" in prefix or printable(prefix) != prefix:
        raise Fault("a prefix is a file name, never a path", "take the folder out, and choose one with `-o`")
    return prefix


@limits.deep_recursion()
def produce(
    source: Source,
    files: Files,
    params: Mapping[str, Any],
    loaded: dict[object, Any] | None = None,
    log: Log = (),
    within: tuple[Path, ...] = (),
    trusted: Iterable[object] | None = None,
    clean_prefix: Callable[[str], str] = _checked_prefix,
    size: tuple[int, int] | None = None,
) -> Production:
    """Compiles that share `files` and `loaded` load each picture once. Raises ScriptError.

    `within` lists the scripts whose shots lead here. The files that `trusted` values name may lie outside
    the default root; by default, those are all the values of `params`. `size` replaces that of `anime`.
    """
    if not within:
        files.set_script(source.folder, params.values() if trusted is None else trusted)
    loaded = {} if loaded is None else loaded
    report, within = Report(), (*within, Path(source.name).resolve())

    def open_shot(path: Path) -> Reel:
        if len(within) > limits.NESTING:
            raise Fault(f"shots are nested more than {limits.NESTING} deep", "play them one after another")
        if path.resolve() in within:
            circle = " → ".join(f"`{each.name}`" for each in (*within[-10:], path))
            raise Fault(f"these scripts play each other without end: {circle}", "take one `shot` out")
        try:
            return _as_shot(produce(files.read_source(path), files, {}, loaded, (), within), report)
        except ScriptError as error:
            for diagnostic in error.diagnostics:
                report.add(diagnostic)
            raise AlreadyReported from None

    compiled = compile_script(source, files, report, params, open_shot, loaded)
    for warning in getattr(log, "warnings", ()):
        report.add(warning)
    score = replace(compiled.score, size=size or compiled.score.size)
    with report.catching(score.span):
        compiled = replace(compiled, score=replace(score, prefix=score.prefix and clean_prefix(score.prefix)))
    report.raise_errors()
    reel: CountedReel | TimedReel
    if compiled.score.timed:
        from gaffe._stage.reel import TimedReel

        reel = TimedReel(compiled.score, report, log)
    else:
        reel = CountedReel(compiled.score, report)
    return Production(compiled, reel, files, report, loaded, log, len(report.diagnostics))


def _as_shot(inner: Production, report: Report) -> Reel:
    reel = inner.reel
    frames = inner.shot(reel.duration, reel.fps)
    for warning in inner.report.diagnostics:
        report.add(warning)
    if not frames:
        raise Fault("that script has no length", "give it something that takes time, such as `nop(1s);`")
    if len(frames) == frame_count(reel.duration, reel.fps):
        return reel
    return Excerpt(reel, len(frames) / reel.fps, (frames[0] - 1) / reel.fps)
