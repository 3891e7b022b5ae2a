"""A scene of a screenplay as beats: what happens in it, one thing after another."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from gaffe._media.audio.words import word_spans
from gaffe._starter.screenplays import directions
from gaffe._starter.screenplays.directions import Act
from gaffe._starter.screenplays.fountain import Dialogue, ScreenplayScene, folded

# A longer speech is said in pieces, well within the limit of a line.
_LONGEST_LINE = 300
_BEFORE_THE_LINE = ("pause", "enter", "sit", "stand")
# A sentence with more words than this for each of its acts says more than they do.
_WORDS_OF_AN_ACT = 4


@dataclass
class LineBeat:
    """`gestures` go with the words, and `chorus` is another's line at the same time."""

    who: str
    text: str
    is_seen: bool
    mood: str = ""
    to: str = ""
    gestures: list[Act] = field(default_factory=list)
    chorus: list[LineBeat] = field(default_factory=list)


@dataclass(frozen=True)
class Remark:
    """Words of the screenplay that stay as a comment."""

    text: str
    is_acted: bool = False


# The acts of a list happen together.
Beat = LineBeat | Remark | list[Act]


def beats_of(scene: ScreenplayScene, names: Collection[str]) -> list[Beat]:
    beats: list[Beat] = []
    last = ""
    for paragraph in scene.paragraphs:
        if isinstance(paragraph, Dialogue):
            last, said = folded(paragraph.name), list(_of_speech(paragraph, names))
            lines = [each for each in said if isinstance(each, LineBeat)]
            if paragraph.is_dual and beats and isinstance(first := beats[-1], LineBeat) and first.who != last:
                first.chorus, said = lines, [each for each in said if not isinstance(each, LineBeat)]
            beats += said
            continue
        for sentence in directions.sentences(paragraph):
            acts = directions.in_action(sentence, last, names)
            done = sum(act.what != "be" for act in acts)
            if len(sentence.split()) > _WORDS_OF_AN_ACT * done:
                beats.append(Remark(sentence, bool(done)))
            beats += [list(dict.fromkeys(group)) for _, group in groupby(acts, lambda act: act.what)]
            last = acts[-1].who if acts and acts[-1].who else last
    return beats


def _of_speech(speech: Dialogue, names: Collection[str]) -> Iterator[Beat]:
    who, is_seen = folded(speech.name), not (speech.is_voice_over or speech.is_off_screen)
    for remark, text in speech.parts:
        acts = directions.in_parenthetical(remark, who, names)
        acts = [act for act in acts if is_seen or act.what == "pause"]
        if remark and len(remark.split(",")) > len(acts):
            yield Remark(f"({remark})", bool(acts))
        lines = [LineBeat(who, each, is_seen) for each in _pieces(text)]
        if not lines:
            acts = [act for act in acts if act.what != "address"] + [Act(who, "pause")] * bool(text)
        yield from ([act] for act in acts if act.what in _BEFORE_THE_LINE or not lines)
        for act in acts if lines else ():
            if act.what == "feel":
                lines[0].mood = act.detail
            elif act.what in ("address", "turn"):
                lines[0].to = act.detail
            elif act.what not in (*_BEFORE_THE_LINE, "exit"):
                lines[0].gestures.append(act)
        yield from lines
        yield from ([act] for act in acts if act.what == "exit" and lines)


def _pieces(text: str) -> list[str]:
    """Those that have words to say, cut between sentences where that is possible."""
    pieces = [""]
    for sentence in directions.sentences(text):
        for part in textwrap.wrap(sentence, _LONGEST_LINE, break_on_hyphens=False):
            if len(pieces[-1]) + len(part) > _LONGEST_LINE:
                pieces.append("")
            pieces[-1] = f"{pieces[-1]} {part}".strip()
    return [piece for piece in pieces if word_spans(piece)]
