"""Makes the script of a screenplay, and gathers the pictures that it names."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, Report, placed_at
from gaffe._base.files import Files, Warn
from gaffe._base.source import Source, Span
from gaffe._driver.production import read_script
from gaffe._media.image import opening
from gaffe._starter.characters import rigged
from gaffe._starter.screenplays import fountain, places
from gaffe._starter.screenplays.beats import Beat, Remark, beats_of
from gaffe._starter.screenplays.blocking import block
from gaffe._starter.screenplays.fountain import Dialogue, Screenplay, ScreenplayScene, folded
from gaffe._starter.screenplays.pictures import Pictures
from gaffe._starter.screenplays.scenes import CastMember, SceneWriter
from gaffe._starter.screenplays.wording import Namer, string

_VOICES = ("en_US-john-medium", "en_US-ljspeech-medium", "en_GB-cori-high")
_PITCHES = (0, 4, -3, 7, -5, 2, -7)
# A figure is this high, or less if it would otherwise be too wide for the marks of a set.
_HEIGHT, _WIDEST = 300, 340


@dataclass
class Adaptation:
    """`pictures` are by their names in the project. `unacted` counts the directions that stay as comments."""

    script: str = ""
    pictures: dict[str, bytes] = field(default_factory=dict)
    voices: list[str] = field(default_factory=list)
    unacted: int = 0


def adapt(path: Path, prefix: str, warn: Warn) -> Adaptation:
    """Raises ScriptError, with places in the screenplay."""
    files, report = Files(), Report()
    source = read_script(path, files, limits.SCREENPLAY_BYTES)
    files.set_script(source.folder)
    adapter = _Adapter(source, files, report, warn)
    with report.catching(Span(source)):
        adapter.write(prefix)
    report.raise_errors()
    return adapter.made


class _Adapter:
    def __init__(self, source: Source, files: Files, report: Report, warn: Warn) -> None:
        self.made = Adaptation()
        self._source, self._files, self._report, self._warn = source, files, report, warn
        self._pictures, self._names = Pictures(source.folder), Namer()
        self._roles: dict[str, CastMember] = {}
        self._widths: dict[str, float] = {}
        self._uses: Counter[str] = Counter()
        self._pronouns: Counter[tuple[str, str]] = Counter()
        self._copies: dict[Path, str] = {}

    def write(self, prefix: str) -> None:
        play = fountain.read(self._source, self._pictures.by_name)
        speeches: dict[str, list[Dialogue]] = {}
        for each in (
            each for scene in play.scenes for each in scene.paragraphs if isinstance(each, Dialogue)
        ):
            speeches.setdefault(folded(each.name), []).append(each)
        beats = [beats_of(scene, {*speeches, *self._pictures.by_name} - {""}) for scene in play.scenes]
        acts = [act for scene in beats for beat in scene if isinstance(beat, list) for act in beat]
        self._pronouns.update((act.who, act.detail) for act in acts if act.what == "be")
        silent = [act.who for act in acts if act.what != "be" and act.who in self._pictures.by_name]
        if not speeches and not silent:
            hint = "write a character's name in capitals on a line of its own, and the words under it"
            raise Fault(
                "this screenplay is empty" if not self._source.text.strip() else "nobody speaks here", hint
            )
        voices: list[str] = []
        puppets: list[str] = []
        for who in dict.fromkeys([*speeches, *silent]):
            name = speeches[who][0].name if who in speeches else self._pictures.by_name[who][0].stem
            with self._report.catching(place := self._place_of(name)), placed_at(place):
                self._cast(who, name, speeches.get(who, []), voices, puppets)
        self._report.raise_errors()
        self.made.unacted = sum(isinstance(b, Remark) and not b.is_acted for scene in beats for b in scene)
        scenes = "\n\n".join("\n".join(f"  {row}" for row in scene) for scene in self._scenes(play, beats))
        head = ['import "gaffe:motions";', 'import "gaffe:sets";', "", *voices, *puppets, "subtitles subs();"]
        self.made.script = "\n".join([*head, "", f"anime({string(prefix)}, 1280, 720) {{", scenes, "}", ""])

    @cached_property
    def _places(self) -> dict[str, Span]:
        """Parsing keeps no places, so a name or a heading is taken to be on the first line that reads so."""
        starts = list(re.finditer(r"^[ \t]*([^(\n]+)", self._source.text, re.MULTILINE))
        return {folded(each[1]): Span(self._source, *each.span(1)) for each in reversed(starts)}

    def _place_of(self, words: str) -> Span:
        return self._places.get(folded(words), Span(self._source))

    def _copy(self, path: Path, name: str) -> str:
        copy = self._copies[path] = name + path.suffix.lower()
        self.made.pictures[copy] = self._files.read_bytes(path)
        return copy

    def _cast(
        self, who: str, name: str, speeches: list[Dialogue], voices: list[str], puppets: list[str]
    ) -> None:
        picture, plain, voice = self._pictures.find(name), self._names.new(name, "figure"), ""
        if picture is None and not all(each.is_voice_over for each in speeches):
            raise Fault(
                f"there is no picture of `{name}`",
                f"add `{name.lower().replace('/', ' ')}.jpg`, or a .png or .svg, beside the screenplay",
                "for a narrator, write (V.O.) after the name; if this is action, start it with `!`",
            )
        if speeches:
            voice = self._names.new(f"{plain}_voice", "voice") if picture else plain
            lead = self._pronouns[who, "she"] - self._pronouns[who, "he"]
            model = min(_voices_for(name, lead), key=self._uses.__getitem__)
            turn = self._uses[model]
            self._uses[model] += 1
            pitch = f", pitch: {_PITCHES[turn % len(_PITCHES)]}" if turn else ""
            voices.append(f'voice {voice}("{model}"{pitch});')
            self.made.voices = list(self._uses)
        self._roles[who] = CastMember(plain if picture else "", voice)
        if picture is not None:
            copy = self._copy(picture, plain)
            left, top, right, bottom = rigged(picture, self._warn).box
            shape = max(1, right - left) / max(1, bottom - top)
            height = max(10, min(_HEIGHT, int(_WIDEST / shape) // 10 * 10))
            self._widths[who] = max(height * shape, 0.6 * height)
            own = f"height: {height}, " + f"voice: {voice}, " * bool(voice)
            puppets.append(f'puppet {plain}("{copy}", skeleton: auto, {own}ground_shadow: true);')

    def _set(self, scene: ScreenplayScene, is_night: bool) -> str:
        names, night = places.names_of(scene), ["night: true"] * is_night
        with placed_at(self._place_of(scene.heading)):
            found = (self._pictures.find(name) for name in names if folded(name) not in self._roles)
            if (picture := next(filter(None, found), None)) is None:
                return f"{places.set_for(scene)} place({''.join(night)});"
            if picture not in self._copies:
                opening.load(picture, self._files, self._warn)
                self._copy(picture, self._names.new(picture.stem, "picture"))
        return f"backdrop place({', '.join([string(self._copies[picture]), *night])});"

    def _scenes(self, play: Screenplay, beats: list[list[Beat]]) -> list[list[str]]:
        written, is_night = [_title_card(play)] if play.title else [], False
        for scene, own in zip(play.scenes, beats, strict=True):
            blocking, is_night = block(own, self._widths), places.is_night(scene, is_night)
            cast = ", ".join(self._roles[who].puppet for who in blocking.row)
            words = scene.transition or "DISSOLVE" * (bool(play.title) and len(written) == 1)
            enter = f", enter: {how}" if written and (how := places.transition_for(words)) else ""
            members = [
                self._set(scene, is_night),
                *SceneWriter(blocking, self._roles).write(own, bool(enter)),
            ]
            rows = "\n".join(members).splitlines()
            head = [f"# {scene.heading}"] * bool(scene.heading)
            written.append([*head, f"scene(cast: [{cast}]{enter}) {{", *(f"  {row}" for row in rows), "}"])
        if play.last_transition:
            enter = places.ending_for(play.last_transition)
            written.append([f'scene(cast: [], background: "black", enter: {enter}) {{ nop(1.2s); }}'])
        return written


def _voices_for(name: str, lead: int) -> tuple[str, ...]:
    """By a title, such as Mrs, or else by `lead`: how much more often the action says "she" than "he"."""
    if re.match(r"(ms|mrs|miss|mum|mom|mother|granny|grandma|aunt|queen|princess|girl|woman)\b", name, re.I):
        return _VOICES[1:]
    is_male = re.match(r"(mr|sir|dad|father|grandad|grandpa|uncle|king|prince|boy|man)\b", name, re.I)
    return _VOICES[:1] if is_male or lead < 0 else _VOICES[1:] if lead else _VOICES


def _title_card(play: Screenplay) -> list[str]:
    def text(name: str, words: str, share: int, side: str, fill: str) -> list[str]:
        # The longer it is, the smaller, so that it fits the card.
        share = max(share, round(1.7 * len(words) ** 0.5))
        size = f"min(frame.size.x, frame.size.y) / {share}"
        return [
            f'  text {name}({string(words)}, size: {size}, fill: "{fill}",',
            f"    at: frame.center{side}, width: frame.size.x * 0.85);",
        ]

    credit = text("credit", play.credit, 22, " + (0, frame.size.y * 0.3)", "#f8cf6b") if play.credit else []
    title = text("title", play.title, 8, "", "#fff6e2")
    return ['scene(cast: [], background: "#3f4a8c") {', *title, *credit, "  nop(2.5s);", "}"]
