"""Each reader with its seeds. What a reader accepts is also used, in a tiny film beside docs/stock."""

from __future__ import annotations

import json
import math
import re
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import cycle
from pathlib import Path
from unittest.mock import patch
from zlib import crc32

from fuzz import mutations, samples
from gaffe._base.diagnostics import AlreadyReported, Report, ScriptError
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._base.source import Source, Span
from gaffe._display.digest import digest
from gaffe._display.reel import Lens
from gaffe._driver.input_logs import Log, load_log
from gaffe._driver.production import produce
from gaffe._driver.soundtrack import soundtrack
from gaffe._media.art import Art
from gaffe._media.audio import mouth_cues, timing_files
from gaffe._media.formulas import commands
from gaffe._media.formulas.parser import read_formula
from gaffe._media.image.bitmaps import decode
from gaffe._media.mocap.bvh import read_clip
from gaffe._media.mocap.skeletons import read_skeleton
from gaffe._media.paths.path_data import parse_path
from gaffe._media.svg.reader import read_svg
from gaffe._media.text.fonts import math_font
from gaffe._media.voices.lines import LineSource
from gaffe._raster import draw
from gaffe._score.declarations import Event
from gaffe._score.expressions import Constant
from gaffe._starter.screenplays.adaptation import Adaptation, adapt
from gaffe._syntax.formatter import formatted
from gaffe._syntax.regions import parse_regions
from gaffe._tables.columns import Columns
from gaffe._tables.reader import read_data, read_table
from gaffe._tables.records import records_in

_INPUT = Path("input")
_LONGEST_SIDE = 48
# The last goes back, and must give what it gave before.
_MOMENTS = [Fraction(tenths, 10) for tenths in (0, 3, 7, 12, 21, 3)]
_EVENTS = [
    Event("press", 60 + 90j),
    Event("key", word="space"),
    Event("drag", 160 + 20j),
    Event("signal", word="go"),
    Event("release"),
    Event("press", 240 + 60j),
]
_LOG = [(Fraction(number, 10), event) for number, event in enumerate(_EVENTS, 1)]
_loaded: dict[object, object] = {}


@dataclass(frozen=True)
class Reader:
    """`use` costs far more than `read`, so it gets one input in `used_once_in`. `words` are for libFuzzer."""

    read: Callable[[], object]
    use: Callable[[], object]
    seeds: Callable[[], list[bytes]]
    words: str
    mutate: Callable[[bytes, int, int], bytes] = mutations.of_text
    used_once_in: int = 8

    def accepts(self, data: bytes) -> bool:
        """A message is the only other outcome that is not a find."""
        _INPUT.write_bytes(data)
        report = Report()
        try:
            with report.catching(Span(Source("input", ""))):
                self.read()
            report.raise_errors()
            if crc32(data) % self.used_once_in == 0:
                self.use()
        except ScriptError as error:
            assert str(error)
            return False
        return True


def _ignore(warning: object) -> None:
    pass


def _source() -> Source:
    return Files().read_source(_INPUT)


def _files() -> Files:
    return Files(Root(Path()))


def _play(text: str, log: Log = _LOG, loaded: dict[object, object] = _loaded) -> None:
    for key in list(loaded):
        if len(loaded) > 200 or (isinstance(key, tuple) and any(_is_input(part) for part in key)):
            del loaded[key]
    with patch.object(AlreadyReported, "__init__", return_value=None) as abandoned:
        production = produce(Source("script", text), _files(), {}, loaded, log)
    assert not abandoned.called, "work was abandoned with no message"
    size = production.score.size
    lens = Lens(tuple(math.ceil(side * _LONGEST_SIDE / max(size)) for side in size))
    reel, is_timed = production.reel, production.score.timed
    display_lists = [
        reel.display_list(time if is_timed else min(time, reel.duration), lens) for time in _MOMENTS
    ]
    assert digest(display_lists[-1]) == digest(display_lists[1]), "seeking differs from playing"
    for display_list in display_lists[1:4]:
        draw(display_list)
    list(soundtrack(production, _MOMENTS[1], _MOMENTS[2], _MOMENTS[3]).samples or ())
    assert all(map(str, production.report.diagnostics))


def _is_input(part: object) -> bool:
    return isinstance(part, Path) and part.name == _INPUT.name


def _read_script() -> None:
    if len(text := _source().text) % 8 == 0:
        with suppress(ScriptError):
            tidy = formatted(Source("script", text))
            assert formatted(Source("script", tidy)) == tidy, "formatting twice changes it"


def _use_script() -> None:
    _play(text := _source().text)
    mutations.remember(text)


def _film(head: str, members: str, log: Log = _LOG, loaded: dict[object, object] = _loaded) -> None:
    _play(f'{head} anime("a", 320, 180) {{ {members} }}', log, loaded)


def _read_regions() -> list[str]:
    regions = parse_regions(_source(), report := Report())
    report.raise_errors()
    return list(regions)


def _use_regions() -> None:
    steps = [
        f'rotate("{name}", 0.4); paint("{name}", "background morph border");' for name in _read_regions()
    ]
    pan = "pan(0, 0, 320, 180, 0, 0, 320, 180);"
    _film('scenery = "park.svg"; scenery.regions = "input";', f"repeat(28) {{ {''.join(steps[:3])} {pan} }}")


def _use_log() -> None:
    head = """circle ball(20, at: pointer.at); on press { to(ball, scale: 2, over: 1s); }
      on drag { set(ball, at: pointer.at); } on release { hide(ball); }
      on key("space") { show(ball); } on signal("jump") { move(ball, 0, 9, over: 1s); }"""
    _film(head, "nop(1s);", load_log(_INPUT, Files()))


def _use_path() -> None:
    head = f'path p("{_source().text}", fill: "red", stroke: "blue", trim: 0.7); circle c(5);'
    _film(head, "follow(c, p, orient: true, over: 1s);")


@cache
def _card() -> tuple[Source, Mapping[str, Constant]]:
    head = 'param name = "a"; param candles = 4; param color = "red"; param wish = 1s; param lit = true;'
    script = Source("script", f'{head} anime("a", 9, 9) {{ nop(wish); }}')
    return script, produce(script, Files(), {}).compiled.params


def _read_table() -> list[dict[str, str]]:
    table = read_table(_source(), list(defaults := _card()[1]))
    columns = Columns(table, defaults, ["name"])
    columns.warn_of_unused(Report())
    for row in table.rows:
        table.check(row)
        columns.names(row)
    return [columns.params(row) for row in table.rows]


def _read_data() -> None:
    records = records_in(_source(), _ignore)
    for number in range(read_data(_source()).width):
        records.column(number)


def _use_data() -> None:
    table = read_data(_source())
    label, value = (table.header.cells[number].text for number in (0, table.width - 1))
    kind = "bar_chart" if len(_source().text) % 2 else "line_chart"
    head = f'import "gaffe:charts"; {kind} c(table("input"), "{label}", "{value}", at: frame.center);'
    _film(head, "c.grow();", loaded={})


def _use_timing() -> None:
    shutil.copy(_INPUT, next(Path("voices").glob("you-are-late-again-*.json")))
    head = """voice john("en_US-john-medium"); subtitles subs(highlight: "gold");
      puppet kid("kid.svg", skeleton: "kid.yaml", at: (160, 90), voice: john);"""
    _film(head, 'say(kid, "You are late again.") { until("late"); move(kid, 9, 0, over: 1s); }', loaded={})


def _use_formula() -> None:
    head = f'math a("{_source().text}", at: (160, 90), trim: time / 0.2s); math b("x^2 = \\frac12");'
    _film(head, "to(a.letters[0], y: 9, over: 0.5s); morph(a, b, over: 1s);")


def _formula_words() -> str:
    families = (each for each in vars(commands).values() if isinstance(each, dict | list))
    names = {name for family in families for name in family if re.fullmatch(r"\\[a-zA-Z]+", name)}
    tables = [rf"\{side}{{{name}}}" for name in commands.ENVIRONMENTS for side in ("begin", "end")]
    return " ".join([*sorted(names), *tables, r"\left \middle \right \sqrt[ \not \limits \\ & {} ^ _ '"])


def _read_screenplay() -> Adaptation:
    return adapt(_INPUT, "a", _ignore)


def _use_screenplay() -> None:
    """What gaffe has written itself must compile."""
    made, folder = _read_screenplay(), Path("made")
    folder.mkdir(exist_ok=True)
    for name, data in made.pictures.items():
        (folder / name).write_bytes(data)
    (script := folder / "a.g").write_text(made.script, encoding="utf-8")
    try:
        produce(Files().read_source(script), _files(), {}, {LineSource: LineSource(guesses=True)})
    except ScriptError as error:
        raise AssertionError(error) from None


def _screenplay_seeds() -> list[bytes]:
    """Their characters take the names of pictures in docs/stock."""
    seeds = []
    for play in samples.files("*.fountain", ("examples", "tests")):
        names = dict.fromkeys(re.findall(rb"^([A-Z][A-Z. ]+?)(?: \(.*| \^)?\n.", play, re.MULTILINE))
        for name, stock in zip(names, cycle([b"KID", b"ROBOT"])):
            play = play.replace(name, stock).replace(name.title(), stock.title())
        seeds.append(play)
    return seeds


def _svg_seeds() -> list[bytes]:
    head = b'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60">'
    pieces = samples.in_tests(r"(?s)^\s*<(?!svg|cel|\?).*>\s*$")
    return [*samples.files("*.svg", ("docs", "tests")), *(head + each + b"</svg>" for each in pieces)]


def _cue_seeds() -> list[bytes]:
    cues = [{"start": number / 10, "end": (number + 1) / 10, "value": "XBDG"[number]} for number in range(4)]
    return [b"0.00\tX\n0.10\tB\n0.35\tD\n0.50\tX\n", json.dumps({"mouthCues": cues}, indent=1).encode()]


def _cel_seeds() -> list[bytes]:
    library = re.sub(r'<sequence id="\w+"', '<sequence id="blink"', samples.blocks("xml")[0])
    return [library.encode(), f'<svg xmlns="http://www.w3.org/2000/svg">{library}</svg>'.encode()]


def _path_seeds() -> list[bytes]:
    found = re.findall(rb'"(M[-\d ][^"]{,200})"', b"".join(samples.files("*.g") + samples.files("kid.svg")))
    return [*found, b"m1 2a30 20 45 1 0 50 9t5 5s1 2 3 4h5v-5z"]


def _bitmap_seeds() -> list[bytes]:
    plain = [b"P1 2 2 0 1 1 0", b"P2\n# grey\n2 1 9\n3 9\n", b"P3 1 1 65535 1 2 3"]
    return [*plain, *samples.files("star.png"), b"P4 9 1\nab", b"P5 1 2 999\n\1\2\3\4", b"P6 1 1 255\nabc"]


READERS = {
    "script": Reader(
        _read_script, _use_script, samples.scripts, "; ( ) { } , : .. ? # = [ ] else", mutations.of_script, 1
    ),
    "regions": Reader(
        _read_regions, _use_regions, lambda: samples.files("*.lm"), "! = { } , ; # auto FFFFFF"
    ),
    "bvh": Reader(
        lambda: read_clip(_source()),
        lambda: _film('puppet kid("kid.svg", skeleton: "kid.yaml");', 'perform(kid, "input");'),
        lambda: samples.files("*.bvh"),
        "ROOT JOINT End Site OFFSET CHANNELS Xposition Zrotation MOTION Frames: Hips LeftFoot mixamorig:",
    ),
    "cels": Reader(
        lambda: Art(_files()).cels("input", Path(), _ignore),
        lambda: _film('sprite all("input"); sprite eye("input#blink");', "flipbook(eye);", loaded={}),
        _cel_seeds,
        "<cel </cel> <sequence <frame <svg> /> xmlns:c= c: src= pivot= kid.svg # &amp; <!-- <![CDATA[ ms",
    ),
    "cues": Reader(
        lambda: mouth_cues.parse(_source()),
        lambda: _film('sprite mouth("mouth.svg", grid: (9, 1));', 'say(mouth, "hello.opus", cues: "input");'),
        _cue_seeds,
        "mouthCues start end value null true [] {} NaN # ;",
    ),
    "timing": Reader(
        lambda: timing_files.parse(_source()),
        _use_timing,
        lambda: samples.files("you-are-late-again-*.json"),
        "words stresses mouthCues text start end time strength value null true [] {} NaN",
    ),
    "log": Reader(
        lambda: load_log(_INPUT, Files()),
        _use_log,
        lambda: [*samples.files("*.jsonl"), b'{"t": 0, "event": "key", "key": "space"}'],
        "press drag move release key key_up signal name null true [] {} NaN",
    ),
    "skeleton": Reader(
        lambda: read_skeleton(_source()),
        lambda: _film('puppet kid("kid.svg", skeleton: "input");', "rotate(kid.left_elbow, 1, over: 1s);"),
        lambda: samples.files("kid.yaml"),
        "null ~ &a *a !!str !!set << --- ? | > % [] {} name: parent: loc:",
    ),
    "table": Reader(
        _read_table,
        lambda: [produce(_card()[0], _files(), params) for params in _read_table()[:3]],
        lambda: [*samples.files("*.csv"), b"sep=;\nname;candles;wish;lit\nAda;1.234,5;2,5 s;yes\n"],
        "sep= ; , | = #N/A % deg ms true wish lit",
    ),
    "data": Reader(
        _read_data,
        _use_data,
        lambda: [*samples.files("*.csv"), *samples.in_tests(r"^[^(){}\n]*[,;\t].*\n[^{}]*\d")],
        "sep= ; , | #N/A % ° ms $ € ( ) Total 007 1,200 e60",
        used_once_in=32,
    ),
    "formula": Reader(
        lambda: read_formula(_source().text, math_font(True)),
        _use_formula,
        lambda: samples.in_tests(r'^[^";]*(\\[a-z]{3}|\w\^)[^";]*$'),
        _formula_words(),
        used_once_in=16,
    ),
    "screenplay": Reader(
        _read_screenplay,
        _use_screenplay,
        _screenplay_seeds,
        "INT. EXT. NIGHT (V.O.) (O.S.) (CONT'D) KID ROBOT ^ @ ! ~ > < [[ ]] /* */ === Title: TO: enters",
        used_once_in=16,
    ),
    "svg": Reader(
        lambda: read_svg(_INPUT.read_bytes(), _INPUT, _files(), _ignore),
        lambda: _film('sprite all("input", size: 99, at: (160, 90));', "", loaded={}),
        _svg_seeds,
        "<use <g> </g> <style> <text> <tspan /> href= url(#a) style= viewBox= transform= var(--a) inherit %",
    ),
    "path": Reader(lambda: parse_path(_source().text), _use_path, _path_seeds, "M L H V C S Q T A Z a z"),
    "bitmap": Reader(
        lambda: decode(_INPUT.read_bytes(), "input"),
        lambda: _film('sprite s("input");', "", loaded={}),
        _bitmap_seeds,
        "P1 P4 P6 255 65535 #",
    ),
}
