"""Writes the members of one scene, keeping track of who is there, which way each faces, and the shot."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from gaffe._media.audio.sounds import is_sound_name
from gaffe._starter.screenplays.beats import Beat, LineBeat, Remark
from gaffe._starter.screenplays.blocking import Blocking
from gaffe._starter.screenplays.directions import EVERYONE, Act
from gaffe._starter.screenplays.shots import STAGE, Editor, Shot, least_seconds, shot_of
from gaffe._starter.screenplays.wording import string

_NEEDS_ROOM = ("enter", "exit", "sit", "stand", "jump", "cheer", "startle")
# The least that an act takes, where that is not a second.
_SECONDS = {"feel": 0.5, "turn": 0.0, "stand": 0.0}
_PAUSE, _LAST_PAUSE = 0.7, 0.8
_WIDEST_ROW = 100


@dataclass(frozen=True)
class CastMember:
    """The names in the script of a character's puppet and voice. It may lack either."""

    puppet: str
    voice: str


def _together(members: list[str]) -> str:
    return members[0] if len(members) == 1 else _with_block("thread()", members)


def _with_block(head: str, members: list[str]) -> str:
    row = f"{head} {{ {' '.join(members)} }}"
    if len(row) <= _WIDEST_ROW and "\n" not in row:
        return row
    return "\n".join([f"{head} {{", *(textwrap.indent(member, "  ") for member in members), "}"])


class SceneWriter:
    def __init__(self, blocking: Blocking, roles: Mapping[str, CastMember]) -> None:
        self.members: list[str] = []
        self._blocking, self._roles, self._editor = blocking, roles, Editor()
        self._present = [who for who in blocking.row if who not in blocking.late]
        self._facing = {who: self._inwards(who) for who in blocking.row}
        self._surprised: set[str] = set()
        self._speakers: list[str] = []

    def write(self, beats: list[Beat], has_transition: bool) -> list[str]:
        for who in self._blocking.row:
            name = self._name(who)
            turn = f" turn({name}, {self._facing[who]}, over: 0s);" * (who in self._present)
            self.members.append(f"set({name}, at: {self._blocking.mark(who)});{turn}")
        self.members.append(self._view(STAGE, self._blocking.row))
        if has_transition:
            self._wait(_PAUSE)
        for number, beat in enumerate(beats):
            if isinstance(beat, Remark):
                self.members += [f"# {row}" for row in textwrap.wrap(beat.text, _WIDEST_ROW)]
            elif isinstance(beat, LineBeat):
                later = (each.who for each in beats[number + 1 : number + 9] if isinstance(each, LineBeat))
                self._line(beat, later)
            else:
                self._acts(beat)
        self._wait(max(_LAST_PAUSE, self._editor.cut(STAGE)) if self._speakers else 2)
        return self.members

    def _name(self, who: str) -> str:
        return self._roles[who].puppet

    def _inwards(self, who: str) -> str:
        return "right" if self._blocking.side(who) == "left" else "left"

    def _wait(self, seconds: float) -> None:
        self.members.append(f"nop({math.ceil(seconds * 10 - 1e-6) / 10:g}s);")
        self._editor.held += seconds

    def _view(self, shot: Shot, on_stage: list[str]) -> str:
        row = self._blocking.row
        if shot == STAGE:
            ends = [who for who in row if who in on_stage] if len(row) > 2 else []
            names = ["place", *map(self._name, dict.fromkeys(ends[:1] + ends[-1:]))]
        else:
            names = [self._name(who) for who in row if who in shot.subjects]
        subject = names[0] if len(names) == 1 else f"[{', '.join(names)}]"
        return f"view({subject});" if shot == STAGE else f'view({subject}, "{shot.size}");'

    def _cut(
        self, shot: Shot, facing: Iterable[tuple[str, str]] = (), entering: Iterable[str] = ()
    ) -> list[str]:
        """Gives the turns that are yet to be made. At a cut they are made at once, to be framed rightly."""
        # A shot of three is too like that of the stage to cut between them.
        shot = shot if self._are_side_by_side(shot.subjects) else STAGE
        turns = [(self._name(who), self._name(to)) for who, to in facing if self._turns(who, to)]
        if shot == self._editor.shot:
            return [f"turn({who}, {to});" for who, to in turns]
        if wait := self._editor.cut(shot):
            self._wait(wait)
            self._editor.held = 0
        self.members += [f"turn({who}, {to}, over: 0s);" for who, to in turns]
        self.members.append(self._view(shot, [*self._present, *entering]))
        return []

    def _are_side_by_side(self, figures: Collection[str]) -> bool:
        places = [number for number, who in enumerate(self._present) if who in figures]
        return not places or places[-1] - places[0] <= 1

    def _turns(self, who: str, to: str) -> bool:
        """Notes that it faces the other, and tells whether it did not."""
        if who == to or to not in self._present:
            return False
        spots, before = self._blocking.spots, self._facing[who]
        self._facing[who] = "right" if spots[to] > spots[who] else "left"
        return self._facing[who] != before

    def _say(self, line: LineBeat, members: list[str]) -> str:
        role, is_seen = self._roles[line.who], line.is_seen and line.who in self._present
        # A line that ends as a file's name does would be taken for a recording.
        words = [string(line.text + "."), f"caption: {string(line.text)}"]
        words = words if is_sound_name(line.text) else [string(line.text)]
        if not is_seen:
            return f"say({role.voice}, {', '.join(words)});"
        if mood := line.mood or ("calm" if line.who in self._surprised else ""):
            words.append(f'feel: "{mood}"')
            self._note_mood(line.who, mood)
        members = [*members, *filter(None, map(self._motion, line.gestures))]
        call = f"say({role.puppet}, {', '.join(words)})"
        return _with_block(call, members) if members else f"{call};"

    def _note_mood(self, who: str, mood: str) -> None:
        self._surprised = self._surprised | {who} if mood == "surprised" else self._surprised - {who}

    def _line(self, line: LineBeat, later: Iterable[str]) -> None:
        editor, members, seconds = self._editor, [], least_seconds(line.text)
        if line.is_seen and line.who in self._present:
            others = (line.to, *reversed(self._speakers[-9:]), *later, *self._present)
            listener = next((who for who in others if who != line.who and who in self._present), "")
            facing = [(line.who, listener), *((who, line.who) for who in self._present)]
            shot = editor.for_line(line, listener, self._are_side_by_side((line.who, listener)))
            turns = self._cut(shot, facing)
            members = [_together(turns)] if turns else []
            editor.lines += 1
            if listener and (word := editor.reaction_word(line)):
                reaction = shot_of("close" if editor.heat >= 2 else "medium", listener)
                members += [f'until("{word[0]}");', self._view(reaction, [])]
                editor.cut(reaction)
                seconds = least_seconds(line.text[word.start() :]) - least_seconds("")
        said = self._say(line, members)
        if chorus := [self._say(each, []) for each in line.chorus]:
            said = _together([said, chorus[0] if len(chorus) == 1 else _with_block("pipe()", chorus)])
        self.members.append(said)
        self._speakers.append(line.who)
        editor.held += seconds

    def _motion(self, act: Act) -> str:
        name, side = self._name(act.who), self._blocking.side(act.who)
        if act.what == "enter":
            self._facing[act.who] = self._inwards(act.who)
            return f"enter({name}, from: {side});"
        if act.what == "exit":
            return f"exit({name}, {act.detail or side});"
        if act.what == "feel":
            self._note_mood(act.who, act.detail)
            return f'feel({name}, "{act.detail}");'
        if act.detail:
            self._turns(act.who, act.detail)
            is_there = act.detail in self._present and act.detail != act.who
            return f"{act.what}({name}, {self._name(act.detail)});" if is_there else ""
        return f"{act.what}({name});"

    def _acts(self, acts: list[Act]) -> None:
        what = acts[0].what
        if what == "pause":
            self._wait(_PAUSE)
        able = [who for who in self._blocking.row if (who in self._present) != (what == "enter")]
        acts = [act._replace(who=who) for act in acts for who in able if act.who in (who, EVERYONE)]
        if not (actors := list(dict.fromkeys(act.who for act in acts))) or what in ("pause", "be"):
            return
        if what == "enter":
            # One who has left is put back, unseen, on the mark that it is to walk to.
            gone = (who for who in actors if who not in self._blocking.late)
            self.members += [f"set({self._name(who)}, at: {self._blocking.mark(who)});" for who in gone]
            self._blocking.late.difference_update(actors)
        if what != "turn":
            self._cut(self._editor.for_acts(actors, what in _NEEDS_ROOM), entering=actors)
        if motions := [motion for motion in map(self._motion, dict.fromkeys(acts)) if motion]:
            self.members.append(_together(motions))
            self._editor.held += _SECONDS.get(what, 1.0)
        if what in ("enter", "exit"):
            self._present = [who for who in self._blocking.row if (who in self._present) != (who in actors)]
