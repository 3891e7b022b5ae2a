import json
from fractions import Fraction
from pathlib import Path
from shutil import copy
from tempfile import mkdtemp
from unicodedata import normalize

import av
import numpy as np
import pytest
from sound.sound_kit import at, heard, noise, track, write
from support import errors, film, flat, marked, probe, save, script, warnings

from gaffe._base.source import Source
from gaffe._media.audio import mouth_cues
from gaffe._media.audio.lips import finding

MOUTH = 'sprite mouth("mouth.svg", grid: (9, 1)); sprite other("mouth.svg", grid: (9, 1));'
SAY = 'say(mouth, "noise.wav", cues: "all.tsv");'
BLAIR = ["AI", "E", "etc", "FV", "L", "MBP", "O", "rest", "U", "WQ"]
# Before the line, in each of the nine cues, and after it.
TIMES = [0, *(1.15 + n / 10 for n in range(9)), 2.5]


def line(caption, mouth="mouth"):
    return f'say({mouth}, "noise.wav", cues: "all.tsv", caption: "{caption}");'


def cels(studio, mouth):
    return probe(film(f"nop(1s); {SAY} nop(1s);", mouth, folder=studio), "mouth.cel", *TIMES)


def drawn(studio, names):
    folder = Path(mkdtemp(dir=studio))
    for name in names:
        save(folder / f"{name}.png", flat(2, 2, (0, 0, 0)))
    return f'sprite mouth("{folder.as_posix()}/*.png");'


def test_a_line_lasts_as_its_sound_and_is_never_scaled(studio):
    made = film(f"pipe(4s) {{ nop(1s); {SAY} }} nop(1s);", MOUTH, folder=studio)
    assert np.array_equal(heard(made)[at(3) : at(4)], noise(1))
    assert "cannot be scaled" in errors(script(f"pipe(0.5s) {{ {SAY} }}", MOUTH), studio)[0].message


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        ("123456789", [8, 0, 1, 2, 3, 4, 5, 6, 7, 8, 8]),
        ("123456", [0, 0, 1, 2, 3, 4, 5, 0, 2, 0, 0]),
        ("1234567", [0, 0, 1, 2, 3, 4, 5, 6, 2, 0, 0]),
        ([*"ABCDEF", "rest"], [6, 0, 1, 2, 3, 4, 5, 0, 2, 6, 6]),
        (BLAIR, [7, 5, 2, 1, 0, 6, 8, 3, 4, 7, 7]),
        ([f"mouth{name[0].upper()}{name[1:]}" for name in BLAIR], [7, 5, 2, 1, 0, 6, 8, 3, 4, 7, 7]),
        (["AI", "E", "etc", "MBP", "O", "WQ"], [3, 3, 2, 1, 0, 4, 5, 3, 1, 3, 3]),
        (["a_shut", "b_teeth", "c_open", "d_wide", "e_round", "f_oo"], [0, 0, 1, 2, 3, 4, 5, 0, 2, 0, 0]),
        ("ABCDEFX", [6, 0, 1, 2, 3, 4, 5, 0, 2, 6, 6]),
        (["blank", *(f"lips_{shape}" for shape in "abcdefh")], [1, 1, 2, 3, 4, 5, 6, 1, 7, 1, 1]),
    ],
)
def test_shapes_find_their_cels_by_name_or_order(studio, tmp_path, names, wanted):
    assert cels(studio, drawn(studio, names)) == wanted


@pytest.mark.parametrize(
    ("names", "message"), [("123", "has 3 of the 6 cels"), ("ABCEFGX", "no cel for `D`")]
)
def test_a_mouth_with_too_few_cels_is_refused(studio, tmp_path, names, message):
    (found,) = errors(script(SAY, drawn(studio, names)), studio)
    assert message in found.message and marked(found) == "mouth" and "A to F" in found.hints[0]


def test_sounds_of_other_charts_are_not_taken_in_the_order_of_the_alphabet(studio):
    names = ["Ah", "D", "Ee", "F", "L", "M", "Neutral", "Oh", "R", "S", "Uh", "W-Oo"]
    mouth = drawn(studio, names)
    assert "only the alphabet's" in errors(script(SAY, mouth), studio)[0].message
    listed = ", ".join(
        mouth[mouth.index('"') : -2].replace("*", name) for name in ("M", "S", "Ee", "Ah", "Oh", "W-Oo")
    )
    assert cels(studio, f"sprite mouth([{listed}]);")[1:7] == [0, 1, 2, 3, 4, 5]


def test_a_cel_that_the_script_gives_shows_until_the_first_line(studio):
    assert cels(studio, 'sprite mouth("mouth.svg", grid: (9, 1), cel: 3);')[::10] == [3, 8]


def test_a_line_that_is_stopped_leaves_all_at_rest(studio):
    made = film(f"thread(0.45s) {{ pipe(times: forever) {{ {line('Hi')} }} }} nop(1s);", MOUTH, folder=studio)
    assert probe(made, "mouth.cel", 0.42, 0.5) == [3, 8]
    assert probe(made, "captions.current", 0.42, 0.5) == ["Hi", ""]
    assert not heard(made)[at(0.45) :].any()
    assert track(made).captions[1] == "00:00:00,000 --> 00:00:00,450"


def test_nothing_is_said_on_the_way_back(studio):
    made = film(f"cycle() {{ {line('Hi')} }}", MOUTH, folder=studio)
    assert probe(made, "mouth.cel", 0.45, 1.55) == [3, 8]
    assert probe(made, "captions.current", 0.45, 1.55) == ["Hi", ""]


def test_spawned_actors_speak_for_themselves(studio):
    head = f'actor kid() {{ {MOUTH} sound hum("level.wav"); play(hum, volume: 0.2); {line("Hi")} }}'
    made = film("spawn(kid()); nop(0.5s); spawn(kid(), life: 0.25s); nop(1s);", head, folder=studio)
    assert probe(made, "captions.current", 0.2, 0.6, 0.8, 1.2) == ["Hi", "Hi\nHi", "Hi", ""]
    assert np.allclose(heard(made)[at(1.1) : at(1.4)], 0.1)


def test_captions(studio):
    both = line("Où ça?") + line("Here,\n\n  look.", "other")
    members = f"nop(1s); thread(stagger: 0.5s) {{ {both} }} {SAY}"
    made = film(members, MOUTH, folder=studio)
    assert probe(made, "captions.current", 0.5, 1, 1.7, 2, 2.5) == [
        "",
        "Où ça?",
        "Où ça?\nHere,\n\nlook.",
        "Here,\n\nlook.",
        "",
    ]
    assert "\n".join(track(made).captions) == (
        "1\n00:00:01,000 --> 00:00:02,000\nOù ça?\n\n2\n00:00:01,500 --> 00:00:02,500\nHere,\n\u2060\nlook.\n"
    )
    assert track(made, 2, 2.25).captions == [
        "1",
        "00:00:00,000 --> 00:00:00,250",
        "Here,",
        "\u2060",
        "look.",
        "",
    ]


@pytest.mark.parametrize(
    "caption",
    [
        "<b>no</b> tags, <whispers> 1 < 2 > 0",
        "{laughs} {\\an8} {y:i}",
        "one\n\n2\n00:00:05,000 --> 00:00:06,000\ntwo",
        "C:\\new\\home\\Notes &amp; AT&T",
    ],
)
def test_a_caption_is_one_cue_that_reads_as_written(studio, tmp_path, caption):
    """FFmpeg, which many players use, is the judge. Its `dialogue` leaves out what it takes for markup."""
    lines = track(film(line(caption), MOUTH, folder=studio)).captions
    (tmp_path / "a.srt").write_text("\n".join(lines), "utf-8")
    with av.open(str(tmp_path / "a.srt")) as container:
        (cue,) = (each for packet in container.demux() if packet.size for each in packet.decode())
    assert normalize("NFKC", cue.dialogue.decode()).replace("\u2060", "") == caption


def test_a_text_node_shows_the_caption(studio):
    head = f"group unseen(visible: false) {{ {MOUTH} }} text words(captions.current, at: (100, 100));"
    made = film(f"nop(1s); {line('Hi')} nop(1s);", head, folder=studio)
    assert [made.at(time).min() < 128 for time in (0.5, 1.5, 2.5)] == [False, True, False]


def test_a_shot_brings_its_captions(studio):
    (studio / "scene.g").write_text(script(line("Hi"), MOUTH))
    made = film('nop(3661s); shot("scene.g");', folder=studio)
    assert track(made).captions == ["1", "01:01:01,000 --> 01:01:02,000", "Hi", ""]


def test_shapes_are_not_found_before_they_are_drawn(studio, monkeypatch):
    monkeypatch.delattr(finding, "find")
    made = film('if time < 1s { say(mouth, "loud.wav"); }', MOUTH, folder=studio)
    assert made._production.reel.duration == Fraction(1)
    assert track(made).notices == [finding.notice()] and not warnings(made)
    assert not track(film(SAY, MOUTH, folder=studio)).notices


HI = [{"start": 0, "end": 0.05, "value": "X"}, {"start": 0.05, "end": 0.27, "value": "D"}]


@pytest.mark.parametrize(
    "text",
    [
        "0.00\tX\n0.05\tD\n0.27\tX\n",
        "time\tshape\n\n 0  x\n.05 d\t\n# the end\n0.27\tX",
        '0,00;X\n"0,05";"D"\n;\n0,27;X\n',
        "0,X\n5.0E-02,,D\n0.27,X\n",
        json.dumps({"metadata": {"soundFile": "hi.wav", "duration": 0.27}, "mouthCues": HI}),
        '<?xml version="1.0" encoding="utf-8"?>\n<rhubarbResult><metadata><duration>0.27</duration></metadata>'
        '<mouthCues><mouthCue start="0.00" end="0.05">X</mouthCue>\n<mouthCue start="0.05" end="0.27"> D </mouthCue>'
        "</mouthCues></rhubarbResult>",
        "0\trest\n0.05\tAI\n0.27\trest\n",
    ],
)
def test_cues_as_people_save_them(text):
    assert mouth_cues.parse(Source("cues", text)) == mouth_cues.MouthCues((0, 0.05, 0.27), "XDX")


@pytest.mark.parametrize(
    ("text", "message", "place"),
    [
        ("0\tA\n0.5\tQ\n", "`Q` is not a mouth shape", "0.5\tQ"),
        ("0\tAB\n", "`AB` is not a mouth shape", "0\tAB"),
        ("0.5\tA\n0.2\tB\n", "goes back in time", "0.2\tB"),
        ("0\tA\nnan\tB\n", "`nan` is not a time", "nan\tB"),
        ("0.5\t\n", "one shape must follow", "0.5\t"),
        ('// mended\n{"mouthCues": []}', "cannot hold comments", "/"),
        ('[{"start": 0, "value": "A"},\n]', "no comma may follow", ","),
        ('[{"start": "0", "value": "A"}]', "no quotes", '{"start": "0", "value": "A"}'),
        ("#N/A\tX\n1\tB\n", "not a mouth cue", "#N/A\tX"),
        ("A\t0.1\n", "not a mouth cue", "A\t0.1"),
        ("\n", "no mouth cues", ""),
        ('{"mouthCues": [}', "not JSON", "}"),
        ('<a><mouthCue start="soon">A</mouthCue></a>', "in seconds", '<mouthCue start="soon">'),
        ('<a><mouthCue start="0">A</a>', "not well-formed", "a"),
        ("0\tMBP\n1\tB\n", "`B` is not a mouth shape", "1\tB"),
        ('{"cues": []}', "no list `mouthCues`", ""),
        ('{"mouthCues": [{"start": 0, "value": "A"}, {"start": NaN}]}', "in seconds", '{"start": NaN}'),
    ],
)
def test_bad_cues_are_placed_in_their_file(studio, text, message, place):
    (studio / "bad.txt").write_text(text)
    (found,) = errors(script('say(mouth, "noise.wav", "bad.txt");', MOUTH), studio)
    assert message in found.message and marked(found) == place and found.file.endswith("bad.txt")


def test_cues_for_a_longer_sound_get_a_warning(studio):
    (studio / "frames.tsv").write_text("0\tA\n24\tX\n")
    (found,) = warnings(film('say(mouth, "noise.wav", cues: "frames.tsv");', MOUTH, folder=studio))
    assert "run to 24s" in found.message


@pytest.mark.parametrize(
    ("fps", "rows", "is_doubtful"),
    [
        (24, "1 X|7 C|13 E|25 X", False),
        (24, "1 rest|7 E|13 O|25 rest", False),
        (30, "1 X|7 C|13 E|25 X", False),
        (24, "1 X|16 C|31 E|61 X", False),
        (24, "1 rest|8 rest|7 E|13 O|25 rest", False),
        (24, "1 rest|7 E|13 O|17 rest", True),
    ],
)
def test_a_dat_file_counts_frames_at_the_rate_that_fits_its_sound(studio, fps, rows, is_doubtful):
    """The sound lasts 1 s, and the shapes change at 0.25 and 0.5 s."""
    (studio / "a.dat").write_text("MohoSwitch1\n" + rows.replace("|", "\n"))
    made = film('say(mouth, "noise.wav", cues: "a.dat");', f"fps = {fps}; {MOUTH}", folder=studio)
    assert probe(made, "mouth.cel", 0.24, 0.3, 0.49, 0.5) == [8, 2, 2, 4]
    assert len(warnings(made)) == is_doubtful


@pytest.mark.parametrize(("fps", "rate"), [(24, 24), (24, 30), (30, 24), (25, 60)])
def test_a_dat_file_that_ends_with_the_voice_counts_at_that_rate(studio, tmp_path, fps, rate):
    """The voice lasts 1 s, and silence follows it."""
    copy(studio / "mouth.svg", tmp_path)
    write(tmp_path / "a.wav", np.pad(noise(1)[:, 0], (0, at(1.8))))
    (tmp_path / "a.dat").write_text(f"MohoSwitch1\n1 E\n{1 + rate // 2} O\n{1 + rate} rest\n")
    made = film('say(mouth, "a.wav", cues: "a.dat");', f"fps = {fps}; {MOUTH}", folder=tmp_path)
    assert probe(made, "mouth.cel", 0.49, 0.5, 0.99, 1) == [2, 4, 4, 8]
    assert warnings(made) == []
