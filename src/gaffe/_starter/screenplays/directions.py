"""Finds the moods and motions that gaffe knows in a parenthetical or an action line, written in English."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from gaffe._starter.screenplays.fountain import folded

_MOODS = {
    "cross": r"angry|angrily|cross(ly)?|furious(ly)?|annoyed|irritated|grumpy|stern(ly)?|frown(s|ing)?|"
    r"scowl(s|ing)?|glar(es?|ing)|shout(s|ing)|yell(s|ing)|mad|outraged|indignant(ly)?|impatient(ly)?|"
    r"fuming|frustrated|exasperated",
    "happy": r"happy|happily|glad|cheerful(ly)?|delighted|excited(ly)?|proud(ly)?|pleased|relieved|"
    r"smil(es?|ing)|grin(s|ning)?|beam(s|ing)|thrilled|joyful(ly)?|brightly|warmly|smug(ly)?",
    "sad": r"sad(ly)?|unhappy|glum(ly)?|gloomy|upset|disappointed|worried|ashamed|sheepish(ly)?|tearful|"
    r"cries|crying|sob(s|bing)?|sigh(s|ing)?|nervous(ly)?|anxious(ly)?|guilt(y|ily)|embarrassed|miserabl[ey]",
    "surprised": r"surprised|shocked|amazed|astonished|stunned|scared|afraid|frightened|gasp(s|ing)?|"
    r"terrified|horrified|alarmed",
    "calm": r"calm(ly|er|s down)?|gently|softly|quietly|relaxed",
}
_GOES = (
    r"(com|go|walk|run|rush|hurr|storm|burst|step|wander|march|tipto|sneak|creep|stroll|stomp|strid|dash|rac|"
    r"skip|hop|shuffl|trudg|waddl|scurr|stumbl|fl[iy])\w{0,4}"
)
_VERBS = {
    "enter": rf"enter(s|ing)?|arriv(es?|ing)|return(s|ing)?(?! (a|an|the|it|to) )|"
    rf"{_GOES} (back )?in(to the)?|comes? back",
    "exit": rf"exit(s|ing)?|leav(es?|ing)(?! (a|an|it|his|her|their|the (?!room)))|{_GOES} (out|off|away)",
    "sit": r"sit(s|ting)?",
    "stand": r"(stand|get)(s|ing|ting)? up|rises?",
    "wave": r"wav(es?|ing)",
    "nod": r"nod(s|ding)?",
    "shake_head": r"shak(es?|ing) (\w+ )?heads?",
    "shrug": r"shrug(s|ging)?",
    "cheer": r"cheer(s|ing)?(?! up)",
    "laugh": r"laugh(s|ing)?|giggl(es?|ing)|chuckl(es?|ing)",
    "startle": r"startled|flinch(es)?",
    "jump": r"jump(s|ing)?|hop(s|ping)?|leap(s|ing)?",
    "point": r"point(s|ing)? (at|to)",
    "turn": r"turn(s|ing)? (to|towards?)|(look|star|glanc|gaz|peer)(e?s|e|ing)? at|faces?",
}
_NEEDS_TARGET = ("point", "turn")
_ACT = re.compile(
    "(?:" + "|".join(f"(?P<{name}>{words})" for name, words in (_VERBS | _MOODS).items()) + r")\b",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"((both|all|then|just|now|still|is|are|looks?|feels?|seems?|very|so|a bit) )*", re.I)
_ADVERB = re.compile(r"\w+ly ", re.IGNORECASE)
_CLAUSES = re.compile(r"[,;:]| - |--|[\u2013\u2014]|\b(?:and|but|then|while|as)\b", re.IGNORECASE)
_DENIAL = re.compile(r"\b(not|never|no|nowhere|without|almost|nearly|gone)\b|n['\u2019]t\b", re.IGNORECASE)
_SENTENCES = re.compile(r"(?<!\bMr\.)(?<!\bMrs\.)(?<!\bMs\.)(?<!\bDr\.)(?<=[.!?]) ", re.IGNORECASE)
_PAUSE = re.compile(r"\W*(a |another )?(long |short |awkward )?(beat|pause|silence)\W*", re.IGNORECASE)
_SIDE = re.compile(r"\b(left|right)\b", re.IGNORECASE)
_PRONOUN = re.compile(r"\b(?:(?P<she>she|her(?= \w)|herself)|he|his|himself)\b", re.IGNORECASE)
_EVERYONE = {"they", "everyone", "everybody", "both", "all"}
_LONGEST_NAME = 4
EVERYONE = "*"


class Act(NamedTuple):
    """`who` is a folded name, or EVERYONE. `what` is a motion, `feel`, `pause`, `address` or `be`.

    `detail` is a mood, a side, or the folded name of the one at whom it is aimed. For `be`, it is "he" or
    "she" if the sentence calls the character so.
    """

    who: str
    what: str
    detail: str = ""


def sentences(text: str) -> list[str]:
    return _SENTENCES.split(text)


def _name_at_start(text: str, names: Collection[str]) -> tuple[str, str]:
    """The longest name with which it starts, or "", and the rest."""
    words = text.split()
    for start in (0, 1) if words and words[0].lower() in ("the", "a", "suddenly") else (0,):
        for end in range(min(len(words), start + _LONGEST_NAME), start, -1):
            if (name := folded("".join(words[start:end]))) in names:
                return name, " ".join(words[end:])
    return "", text


def _act_at_start(text: str, names: Collection[str]) -> tuple[str, str] | None:
    """Only what directly follows its subject counts, so nobody who looks at the waves has to wave."""
    for start in (0, *(each.end() for each in (_LEAD_IN.match(text), _ADVERB.match(text)) if each)):
        if found := _ACT.match(text, start):
            what, rest = next(name for name, said in found.groupdict().items() if said), text[found.end() :]
            if what in _NEEDS_TARGET:
                return (what, target) if (target := _name_at_start(rest, names)[0]) else None
            if what in _MOODS:
                return "feel", what
            side = _SIDE.search(rest) if what in ("enter", "exit") else None
            return what, side[0].lower() if side else ""
    return None


def _clauses(text: str) -> Iterator[str]:
    for clause in _CLAUSES.split(re.sub(r"\([^()]*\)", "", text)):
        if clause.strip():
            yield "" if _DENIAL.search(clause) else " ".join(clause.split())


def in_parenthetical(text: str, who: str, names: Collection[str]) -> list[Act]:
    acts = []
    for clause in _clauses(text):
        if _PAUSE.fullmatch(clause):
            acts.append(Act(who, "pause"))
        elif clause.lower().startswith("to ") and (target := _name_at_start(clause[3:], names)[0]):
            acts.append(Act(who, "address", target))
        elif act := _act_at_start(clause, names):
            acts.append(Act(who, *act))
    return acts


def in_action(sentence: str, last: str, names: Collection[str]) -> list[Act]:
    """`last` is whom "he" or "she" stands for. One who is only said to be there gets the act `be`."""
    if _PAUSE.fullmatch(sentence):
        return [Act("", "pause")]
    acts: list[Act] = []
    subjects: list[str] = []
    is_listing, word_first = False, re.match(r"(enter|exit) ", sentence, re.IGNORECASE)
    for clause in _clauses(sentence[word_first.end() :] if word_first else sentence):
        name, rest = _name_at_start(clause, names)
        first, _, after = clause.partition(" ")
        if not name and (word := folded(first)) in (*_EVERYONE, "he", "she"):
            name, rest = EVERYONE if word in _EVERYONE else last, after
        if name:
            subjects = [*subjects, name] if is_listing else [name]
            acts.append(Act(name, word_first[1].lower() if word_first else "be"))
        elif not clause or first.lower() in ("the", "a", "it"):
            subjects = subjects if is_listing else []
        is_listing = bool(name) and not folded(rest)
        if act := _act_at_start(rest, names):
            acts += [Act(who, *act) for who in subjects]
    # With anyone else in the sentence, "his" or "her" may be theirs.
    others = {folded(word) for word in re.findall(r"\w+", sentence)} & set(names) - {*subjects}
    if len({act.who for act in acts}) == 1 and not others and (pronoun := _PRONOUN.search(sentence)):
        acts.insert(0, Act(acts[0].who, "be", "she" if pronoun["she"] else "he"))
    return acts
