"""Chooses shots as an editor would: wide to begin, closer as it heats, and a reaction now and then."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from gaffe._starter.screenplays.beats import LineBeat

# Lines are not synthesised yet, so their lengths are taken from the quickest that a voice speaks.
_LETTERS_A_SECOND, _SILENCE = 24, 0.3
_SEEN, _SHORTEST_SHOT, _WORTH_A_SHOT, _LONG_LINE, _STALE = 1.0, 1.2, 1.3, 2.2, 6.0
# In letters: what is said before a reaction, and during it, at least.
_BEFORE_REACTION, _DURING_REACTION = 42, 30
_HEATED = ("cross", "sad", "surprised")


class Shot(NamedTuple):
    """With no subjects, it is of the whole stage."""

    subjects: frozenset[str] = frozenset()
    size: str = "full"

    def shows(self, who: str) -> bool:
        return not self.subjects or who in self.subjects


STAGE = Shot()


def shot_of(size: str, *subjects: str) -> Shot:
    return Shot(frozenset(filter(None, subjects)), size)


def least_seconds(text: str) -> float:
    return _SILENCE + sum(each.isalnum() or each == " " for each in text) / _LETTERS_A_SECOND


@dataclass
class Editor:
    """Follows one scene. `held` and `lines` are the seconds and the lines since the last cut."""

    shot: Shot = STAGE
    held: float = 0.0
    lines: int = 0
    heat: float = 0.0
    lines_since_reaction: int = 2

    def cut(self, shot: Shot) -> float:
        """Gives the seconds to wait first, so that the shot before is long enough."""
        wait = max(0.0, _SHORTEST_SHOT - self.held)
        self.shot, self.held, self.lines = shot, 0.0, 0
        return wait

    def for_line(self, line: LineBeat, listener: str, is_beside: bool) -> Shot:
        """`listener` is the one on stage to whom it is said, if any. Another may stand between them."""
        self.heat = self.heat / 2 + 2 * (line.mood in _HEATED) + line.text.count("!", -3) + 0.3
        seconds, shot, pair = least_seconds(line.text), self.shot, shot_of("medium", line.who, listener)
        if not is_beside:
            is_stale = shot == STAGE and self.held >= _STALE / 2 and self.lines and seconds >= _SHORTEST_SHOT
            pair = shot_of("medium", line.who) if is_stale else STAGE
        if line.chorus or any(each.what in ("jump", "cheer", "startle") for each in line.gestures):
            return STAGE
        # However short the lines are, no shot of several figures outstays its welcome.
        if shot == pair and self.lines and self.held + seconds >= _STALE:
            return shot_of("medium", line.who)
        is_new_stage = shot == STAGE and (not self.lines or (self.lines < 3 and self.held < _STALE / 2))
        # A heated line needs its face, as soon as the stage has been seen.
        is_urgent = shot == STAGE and self.heat >= 2 and self.held >= _SEEN
        if shot.shows(line.who) and (self.held < _SHORTEST_SHOT or is_new_stage) and not is_urgent:
            return shot
        # A shot of two is worth a second line, and one of a single figure is answered by a shot of two.
        is_fresh, is_single = self.lines < 2 and self.held < _STALE, len(shot.subjects) == 1
        if (
            is_fresh
            and shot.shows(line.who)
            and shot != STAGE
            and not (line.gestures and shot.size == "close")
        ):
            return shot
        if is_fresh and is_single and not shot.shows(line.who) and self.heat < 3:
            return pair
        if self.heat >= 2 and seconds >= _SHORTEST_SHOT and not line.gestures and shot != STAGE:
            return shot_of("close", line.who)
        if seconds >= _LONG_LINE or (seconds >= _WORTH_A_SHOT and (self.heat >= 2 or self.held >= _STALE)):
            return shot_of("medium", line.who)
        return pair

    def for_acts(self, actors: Collection[str], needs_room: bool) -> Shot:
        if needs_room:
            return STAGE
        is_enough = all(map(self.shot.shows, actors)) and self.shot.size != "close"
        is_stale = self.shot == STAGE and self.held >= _STALE / 2 and len(actors) == 1
        return self.shot if is_enough and not is_stale else shot_of("medium", *actors)

    def reaction_word(self, line: LineBeat) -> re.Match[str] | None:
        """Where in a long line to cut to its listener: at the last clause that leaves both shots time."""
        self.lines_since_reaction += 1
        if self.shot.subjects != {line.who} or line.gestures or self.lines_since_reaction < 3:
            return None
        text = line.text
        words = [
            word
            for word in re.finditer(r"(?<= )[A-Za-z]+(?= )", text)
            if _BEFORE_REACTION <= word.start() <= len(text) - _DURING_REACTION
            and word[0].lower() not in re.findall("[a-z]+", text[: word.start()].lower())
            and least_seconds(text[word.start() :]) >= _SHORTEST_SHOT + _SILENCE
        ]
        if not words:
            return None
        self.lines_since_reaction = 0
        return max(words, key=lambda word: (text[word.start() - 2] in ".,;:!?", word.start()))
