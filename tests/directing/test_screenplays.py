"""Screenplays become scripts. Lines get the editor's guessed lengths, so no voice is needed."""

import random
import re
import shutil
import unicodedata
from itertools import pairwise
from pathlib import Path

import pytest
from support import STOCK, probe, queue, run

from gaffe import Film
from gaffe._base.files import Files
from gaffe._driver.production import produce, read_script
from gaffe._media.voices.lines import LineSource

PLAYS = Path(__file__).with_name("plays")
CLEAN = """Title: Late

EXT. PARK - DAY

Zoë enters.

AL
(angry)
You are late again.

ZOË
The bus was late.

ZOË
So was I.

CUT TO:

INT. HALL - NIGHT

AL
Hello.
"""


@pytest.fixture
def new(tmp_path, monkeypatch):
    """Gives the result of `gaffe new`, with the script as `.script`."""
    monkeypatch.chdir(tmp_path)
    for name in ("al", "Bo", "zoe", "Ms Oak", "PIP", "bee"):
        shutil.copy(STOCK / "kid.svg", f"{name}.svg")

    def make(text, encoding="utf-8"):
        shutil.rmtree("film", ignore_errors=True)
        Path("play.fountain").write_bytes(text.encode(encoding))
        result = run("new", "film", "--from", "play.fountain")
        result.script = Path("film/film.g").read_text(encoding="utf-8") if result.exit_code == 0 else None
        return result

    return make


class GuessedLines(LineSource):
    """Unlike the editor's, it does not mind a voice that is not downloaded."""

    def _cached_or_spoken(self, *_):
        return None


def made_film():
    files = Files()
    source = read_script(Path("film/film.g"), files)
    return Film(produce(source, files, {}, {LineSource: GuessedLines()}, size=(160, 90)))


def members(new, body):
    script = new(f"EXT. PARK\n\nAL\nHi.\n\nBO\nHo.\n\n{body}\n").script
    return [row.strip() for row in script.split('"Ho.");')[1].splitlines() if row.strip(" }")]


@pytest.mark.parametrize("play", ["quarrel", "lesson", "fable"])
def test_a_screenplay_is_cut_as_an_editor_would(new, play):
    script = new((PLAYS / f"{play}.fountain").read_text(encoding="utf-8")).script
    assert run("fmt", "--check", "film/film.g").exit_code == 0
    made = made_film()
    rows = queue(made)
    cuts = [float(row[0]) for row in rows if row[2] == "view"]
    lines = [(float(row[0]), float(row[1])) for row in rows if row[2] == "say"]
    assert min(b - a for a, b in pairwise([*cuts, made.duration])) >= 1
    assert max(b - a for a, b in pairwise([*cuts, made.duration])) <= 10
    assert len({start for start, _ in lines} & set(cuts)) <= 0.6 * len(lines)
    names = re.findall(r"^puppet (\w+)", script, re.MULTILINE)
    states = "[" + ", ".join(f"{name}.bounds + [{name}.visible ? 1 : 0]" for name in names) + "]"
    for figures in probe(made, states, *(round(end - 0.01, 3) for _, end in lines)):
        row = sorted(each for each in figures if each[4])
        assert all(a[0] + a[2] < b[0] for a, b in pairwise(row))


@pytest.mark.parametrize("seed", range(2))
def test_any_order_of_lines_and_actions_makes_a_film_with_no_short_shot(new, seed):
    luck, paragraphs = random.Random(seed), []
    verbs = ["enters", "enters", "exits", "sits", "gets up", "nods", "smiles", "points at Bo", "looks at Al"]
    remarks = ["", "", "", "(angry)\n", "(to Pip)\n", "(leaving)\n", "(entering)\n", "(waving)\n", "(beat)\n"]
    words = "No! I won't go to the well-known café, and that is all that anybody here will ever get out of me today."
    for _ in range(30):
        who = luck.choice(["Al", "Bo", "Pip"])
        cue = who.upper() + luck.choice(["", "", "", "", " (O.S.)", " ^"])
        line = f"{cue}\n{luck.choice(remarks)}{words[: luck.choice([3, 14, 50, 200])]}"
        paragraphs.append(luck.choice([line, line, f"{who} {luck.choice(verbs)}."]))
    new("\n\n".join(paragraphs))
    made = made_film()
    cuts = [float(row[0]) for row in queue(made) if row[2] == "view"]
    assert min(b - a for a, b in pairwise([*cuts, made.duration])) >= 1


@pytest.mark.parametrize("speakers", [["AL", "BO"] * 8, ["AL", "BO", "PIP"] * 6])
def test_a_long_exchange_of_short_lines_does_not_stay_on_one_shot(new, speakers):
    new("".join(f"{who}\nYes, it is so.\n\n" for who in speakers))
    made = made_film()
    cuts = [float(row[0]) for row in queue(made) if row[2] == "view"]
    lengths = [b - a for a, b in pairwise([*cuts, made.duration])]
    assert 1 <= min(lengths) <= max(lengths) <= 10
    assert len(cuts) <= 0.6 * len(speakers)


def test_the_one_whom_both_others_talk_to_stands_between_them(new):
    new("".join(f"{who}\nHello there.\n\n" for who in ["AL", "BO", "PIP", "BO", "AL", "BO", "PIP", "BO"]))
    al, bo, pip = probe(made_film(), "[al.x, bo.x, pip.x]", 0)
    assert (al - bo) * (pip - bo) < 0


def test_a_scene_with_two_photos_and_no_coordinate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("film").mkdir()
    for name in ("al", "bo"):
        shutil.copy(STOCK / "cat.jpg", f"film/{name}.jpg")
    Path("film/film.g").write_text("""import "gaffe:motions"; import "gaffe:sets";
voice john("en_US-john-medium");
voice cori("en_GB-cori-high");
puppet al("al.jpg", skeleton: auto, height: 300, voice: john, ground_shadow: true);
puppet bo("bo.jpg", skeleton: auto, height: 260, voice: cori, ground_shadow: true);
subtitles subs();
anime("late", 1280, 720) {
  scene meeting(cast: [al, bo]) {
    park place();
    set(bo, at: place.right.world);
    view(place);
    enter(al, from: left, to: place.left);
    view(bo, "medium");
    say(bo, "You are late again.", feel: "cross") { until("late"); point(bo, al); }
    view(al, "close");
    shrug(al);
  }
}""")
    made = made_film()
    cuts = [float(row[0]) + 0.01 for row in queue(made) if row[2] == "view"]
    stage, medium, close = probe(made, "[camera.x, camera.zoom, al.x]", *cuts)
    assert stage[1] < medium[1] and stage[1] < close[1]
    assert close[0] < stage[0] < medium[0] and stage[2] < close[2] == pytest.approx(430)
    assert made.at(cuts[1]).shape == (90, 160, 4)


def test_a_speaker_and_its_listeners_face_each_other(new):
    speakers = ["al", "bo", "pip", "al", "pip", "bo"]
    script = new("".join(f"{who.upper()}\nThis is a line of some length.\n\n" for who in speakers)).script
    Path("film/film.g").write_text(script.replace("skeleton: auto", "skeleton: auto, drawn: right"))
    made, names = made_film(), speakers[:3]
    ends = [round(float(row[1]) - 0.01, 3) for row in queue(made) if row[2] == "say"]
    states = probe(made, f"[{', '.join(f'({name}.x, {name}.scale.x)' for name in names)}]", *ends)
    for speaker, state in zip(speakers, states, strict=True):
        x, facing = state.pop(names.index(speaker))
        assert all((x - place) * way > 0 for place, way in state)
        assert any((place - x) * facing > 0 for place, _ in state)


SAVED = {
    "crlf and a byte order mark": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "continued": lambda text: text.replace("ZOË\nSo", "ZOË (CONT\u2019D)\nSo"),
    "emphasis": lambda text: text.replace("are late", "*are* **late**").replace(
        "Title: Late", "Title:\n\t_**Late**_"
    ),
    "notes": lambda text: text.replace("AL\n", "[[who?]]\nAL\n[[a\n\nb]]\n").replace(
        "bus was", "bus /* car */ was"
    ),
    "sections": lambda text: text.replace("INT.", "# Act two\n\n= It ends.\n\n===\n\nINT.").replace(
        "DAY", "DAY #1#"
    ),
    "trailing spaces": lambda text: "\n\n" + text.replace("\n", "  \n"),
    "indents": lambda text: text.replace("\n", "\n\t\t"),
    "few empty lines": lambda text: text.replace("DAY\n\n", "DAY\n").replace(".\n\nZOË", ".\nZOË"),
    "inline parenthetical": lambda text: text.replace("(angry)\n", "(angry) ").replace("bus was", "bus\nwas"),
    "forced": lambda text: (
        text.replace("\nAL\n", "\n@Al\n").replace("Zoë enters", "!Zoë enters").replace("EXT.", "ext.")
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_screenplay_as_people_save_it_gives_the_same_script(new, way):
    clean = new(CLEAN).script
    assert 'say(al, "You are late again.", feel: "cross")' in clean and "room place(night: true);" in clean
    assert new(SAVED[way](CLEAN)).script == clean


@pytest.mark.parametrize("line", ["""She said "it's fine"; } # '""", "Open line.wav", 'A "b" \\ c'])
def test_words_stay_words(new, line):
    new(f"Title: {line}\n\n{line}\n\nAL\n{line}\n")
    assert probe(made_film(), "captions.current", 3.4) == line


def test_names_become_plain_words_of_their_own(new):
    names = ["PLACE", "R2-D2", "007", "李", "AL VOICE", "AL", "VIEW", "O'NEIL"]
    script = new("".join(f"@{name} (V.O.)\nHello.\n\n" for name in names)).script
    voices = re.findall(r"^voice (\w+)\((.*)\);", script, re.MULTILINE | re.ASCII)
    assert len({name for name, _ in voices}) == len({sound for _, sound in voices}) == len(names)
    assert sum(row[2] == "say" for row in queue(made_film())) == len(names)


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("Al nods.", ["nod(al);"]),
        ("Al and Bo laugh.", ["thread() { laugh(al); laugh(bo); }"]),
        ("She slowly shakes her head.", ["shake_head(bo);"]),
        ("Al waves, then leaves.", ["wave(al);", "exit(al, right);"]),
        ("Exit Bo.", ["exit(bo, right);"]),
        ("Bo points at Al.", ["point(bo, al);"]),
        ("Al tiptoes out.", ["exit(al, right);"]),
        ("Bo stares at Al.", ["turn(bo, al);"]),
        ("Al is nervous.", ['feel(al, "sad");']),
        ("Al looks sad.", ['feel(al, "sad");']),
        ("Al looks at the waves.", []),
        ("Al does not laugh.", []),
        ("Al leaves the cup.", []),
        ("The dog barks and jumps.", []),
    ],
)
def test_directions(new, action, expected):
    rows = members(new, action)
    assert [row for row in rows if not row.startswith(("#", "view", "nop"))] == expected
    assert expected or f"# {action}" in rows


def test_a_heated_line_after_a_large_move_shows_its_face(new):
    rows = members(new, "Al sits.\n\nAL\n(sadly)\nI do miss that biscuit, you know.")
    assert [row for row in rows if row.startswith(("sit", "view", "say"))][-3:-1] == [
        "sit(al);",
        'view(al, "medium");',
    ]


def test_dual_dialogue_is_said_together(new):
    assert 'thread() { say(al, "Yes."); say(bo, "No."); }' in members(new, "AL\nYes.\n\nBO ^\nNo.")


def test_a_long_speech_is_said_in_pieces_and_a_silent_one_is_a_pause(new):
    speech = " ".join(f"This is sentence {number}." for number in range(80))
    rows = members(new, f"AL\n{speech}\n\nBO\n...")
    assert " ".join(re.findall(r'say\(al, "(.*?)"', "\n".join(rows))) == speech
    assert "nop(0.7s);" in rows and made_film().duration > 60


def test_a_picture_of_the_place_fills_the_frame(new):
    shutil.copy(STOCK / "park.svg", "Hall.svg")
    assert 'backdrop place("hall.svg", night: true);' in new(CLEAN).script
    made = made_film()
    picture = made.at(made.duration - 0.1)
    assert picture[[0, 0, -1, -1], [0, -1, 0, -1], :3].min(axis=1).max() < 200


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "play.fountain:1:1: error: this screenplay is empty"),
        ("Title: Nothing\n\nEXT. PARK\n", "nobody speaks"),
        ("AL\nHi.\n\nCY (O.S.)\nHo.\n", "play.fountain:4:1: error: there is no picture of `CY`"),
        ("CY\nHo.\n", "add `cy.jpg`"),
        ("AL\nHi. [[oops\n", "play.fountain:2:5: error: this `[[` is never closed"),
        ("AL\n" + "*a" * 3000, "limit of 5,000 characters"),
        ("AL\nHi.\n\n" * 70000, "limit"),
        ("INT. A\n" * 50000, "limit of 10,000 headings"),
    ],
    ids=range(8),
)
def test_a_bad_screenplay_writes_nothing(new, text, message):
    result = new(text)
    assert result.exit_code == 1 and message in result.output
    assert not Path("film").exists()


def test_a_project_that_exists_is_left_alone(new):
    script = new(CLEAN).script
    Path("play.fountain").write_text("AL\nOther words.\n")
    assert "already exists" in run("new", "film", "--from", "play.fountain").output
    assert Path("film/film.g").read_text(encoding="utf-8") == script


def test_it_tells_what_to_do_next(new, monkeypatch):
    monkeypatch.setenv("GAFFE_VOICES", "none")
    monkeypatch.setattr("gaffe._base.extras.is_installed", lambda extra: False)
    told = new(CLEAN + "\nIt rains. It pours.\n").output
    for words in (
        "2 directions",
        '".[voice]"',
        "gaffe voices get en_US-john-medium en_US-ljspeech-medium",
        "film.g",
    ):
        assert words in told


@pytest.mark.parametrize(
    ("action", "voice"),
    [
        ("Al shakes her head.", "ljspeech"),
        ("Al sits. She sighs.", "ljspeech"),
        ("Al takes Bo by her hand.", "john"),
    ],
)
def test_a_pronoun_picks_the_voice(new, action, voice):
    script = new(f"EXT. PARK\n\n{action}\n\nAL\nHi.\n\nBO\nHo.\n").script
    assert f'voice al_voice("en_US-{voice}-medium")' in script


def test_nobody_speaks_during_a_wipe_and_an_iris_closes_the_film(new):
    script = new("EXT. PARK\n\nAL\nHi.\n\nWIPE TO:\n\nINT. ROOM\n\nAL\nHo.\n\n> IRIS OUT.\n").script
    rows = [row.strip() for row in script.splitlines()]
    assert rows[rows.index('say(al, "Ho.");') - 1] == "nop(0.7s);" and "iris(1s, closing: true)" in script
