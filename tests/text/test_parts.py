"""Spans, letters, words and lines, through scripts."""

import numpy as np
import pytest
from support import BLACK, BLUE, RED, box_of, errors, film, marked, near, probe, script, warnings

import gaffe

SIZE = (400, 160)


def scene(head, members="nop(1s);"):
    return film(members, head, SIZE)


def contents(head, name):
    made = scene(head)
    return [probe(made, f"t.{name}[{n}].content", 0) for n in range(probe(made, f"len(t.{name})", 0))]


def text(content, more=""):
    return f'text t("{content}", size: 40, at: (200, 80){more and ", "}{more});'


def ink(picture):
    return box_of(picture, BLACK, within=120)


@pytest.mark.parametrize("content", ["office waffle", "مرحبا بالعالم", "क्षत्रिय हिन्दी", "AVA To"])
@pytest.mark.parametrize("paint", ["", 'fill: linear(["red", "#00f8"]), stroke: "black", stroke_width: 9'])
def test_parts_at_rest_draw_exactly_as_the_whole_text(content, paint):
    whole = scene(text(content, paint))
    if any("no font has" in each.message for each in warnings(whole)):
        pytest.skip("no font for this script")
    there_and_back = (
        "loop(1s) { for each in t.letters + t.words + t.lines { move(each, 3, -9); rotate(each, 1); } }"
    )
    parted = scene(text(content, paint), there_and_back + " nop(1s);")
    assert (parted.at(0) == whole.at(0)).all()
    assert (parted.at(0.5) != whole.at(0)).any()
    assert (parted.at(1.5) == whole.at(0)).all()


def test_what_counts_as_a_letter_a_word_and_a_line():
    assert contents(text("fine é e\u0301"), "letters") == ["fi", "n", "e", "é", "e\u0301"]
    assert contents(text("fine", "spacing: 0.1"), "letters") == list("fine")
    assert contents(text("किताब"), "letters") == ["कि", "ता", "ब"]
    assert contents(text("Well, it's well-known\tnow."), "words") == ["Well,", "it's", "well-known", "now."]
    assert contents(text("我们喜欢音乐。"), "words") == ["我们", "喜欢", "音乐。"]
    assert contents(text("one two\n\nthree", "width: 110"), "lines") == ["one", "two", "", "three"]
    assert contents(text(""), "letters") == contents(text(" "), "words") == []


def test_letters_come_in_reading_order():
    made = scene(text("אבג"))
    xs = [probe(made, f"t.letters[{n}].world.x", 0) for n in range(3)]
    assert xs == sorted(xs, reverse=True)


def test_a_letter_moves_alone_and_pivots_on_its_centre():
    head = text("I I")
    moved = scene(head, 'set(t.letters[1], fill: "red"); move(t.letters[1], 30, 20, over: 1s); nop(1s);')
    before, after = box_of(moved.at(0), RED), box_of(moved.at(1), RED)
    assert np.subtract(after, before).tolist() == [30, 20, 30, 20]
    assert ink(moved.at(0)) == ink(moved.at(1))
    middle = [(before[0] + before[2]) / 2, (before[1] + before[3]) / 2]
    assert probe(moved, "t.letters[1].world", 0) == near(middle, 1)
    turned = scene(head, 'set(t.letters[1], fill: "red", angle: 180deg); nop(1s);')
    assert box_of(turned.at(0), RED) == near(before, 1)


def test_a_word_carries_its_letters_whatever_they_do_themselves():
    both = scene(text("HI there"), "set(t.words[0], x: 20, opacity: 0.5); set(t.letters[1], y: 30); nop(1s);")
    alone = scene(
        text("HI there"),
        "set(t.letters[0], x: 20, opacity: 0.5); set(t.letters[1], at: (20, 30), opacity: 0.5); nop(1s);",
    )
    assert np.abs(both.at(0).astype(int) - alone.at(0)).max() <= 1
    assert probe(both, "t.letters[1].world", 0) == near(probe(alone, "t.letters[1].world", 0))


def test_parts_follow_their_text_as_it_grows():
    made = scene(text("ab cd"), "set(t.words[1], y: 1); to(t, size: 80, over: 1s); nop(1s);")
    first, last = (x - 200 for x in probe(made, "t.words[1].world.x", 0, 1))
    assert last == pytest.approx(2 * first)
    assert (
        made.at(1) == scene(text("ab cd").replace("40", "80"), "set(t.words[1], y: 1); nop(1s);").at(0)
    ).all()


@pytest.mark.parametrize(
    "change", ["hide(t.words[1]);", "remove(t.words[1]);", "set(t.words[1], opacity: 0);"]
)
def test_a_part_that_is_gone_leaves_the_rest(change):
    head = text("one two", "align: left")
    assert (scene(head, change + " nop(1s);").at(0.5) == scene(head.replace(" two", "")).at(0)).all()


def test_spans_wrap_as_one_paragraph():
    spans = (
        'text t("A to", size: 40, width: 190, at: (200, 80)) { span a("wer of AV"); span b("ATAR words"); }'
    )
    assert (scene(spans).at(0) == scene(text("A tower of AVATAR words", "width: 190")).at(0)).all()


def test_a_span_has_its_own_paint_even_inside_a_ligature():
    picture = scene('text t("f", size: 90, at: (200, 80)) { span a("i", fill: "red"); }').at(0)
    assert box_of(picture, RED)[0] >= box_of(picture, BLACK)[2] - 2


def test_a_large_span_stands_on_the_baseline_and_makes_room():
    head = 'text t("H", size: 30, at: (200, 80)) { span a("H", size: 60, fill: "red"); span b("H", fill: "blue"); }'
    picture = scene(head).at(0)
    small, large, last = (box_of(picture, color, 60) for color in (BLACK, RED, BLUE))
    assert small[3] == large[3] == last[3] and small[2] < large[0] and large[2] < last[0]
    assert large[3] - large[1] == pytest.approx(2 * (small[3] - small[1]), abs=2)
    assert probe(scene(head), "t.box.y", 0) == near(probe(scene('text t("H", size: 60);'), "t.box.y", 0))


def test_a_live_span_redraws_its_text():
    made = scene(
        'text t("Lap ", size: 40, at: (200, 80)) { span n(str(floor(time / 1s) * 11)); }', "nop(2s);"
    )
    made.at(0)
    assert (made.at(1) == scene(text("Lap 11")).at(0)).all()


def test_a_part_lays_its_fill_over_several_colours():
    head = 'text t("H", size: 60, at: (200, 80)) { span a("H", fill: "blue"); }'
    made = scene(head, 'to(t.words[0], fill: "red", over: 1s); nop(1s);')
    assert (made.at(0) == scene(head).at(0)).all()
    assert box_of(made.at(0.5), (128, 0, 0, 255)) and box_of(made.at(0.5), (128, 0, 128, 255))
    assert box_of(made.at(1), BLUE) is None and box_of(made.at(1), BLACK) is None


def test_spacing_and_line_height_are_in_ems():
    def box(more):
        return np.array(probe(scene(text("HHH\nH", more)), "t.box", 0))

    assert box("spacing: 0.5") - box("") == near([2 * 0.5 * 40, 0])
    assert box("line_height: 2")[1] == pytest.approx(2 * 2 * 40)


def test_weight_picks_from_a_variable_font():
    named = scene(text("Bold", 'font: "Noto Sans Bold"'))
    assert (scene(text("Bold", "weight: 700")).at(0) == named.at(0)).all()
    assert probe(named, "t.weight", 0) == 700
    widths = probe(scene(text("Bold"), "to(t, weight: 500, over: 1s); nop(1s);"), "t.box.x", 0, 0.3, 0.6, 1)
    assert (np.diff(widths) > 0).all()


def test_monospace_comes_with_gaffe(tmp_path):
    made = gaffe.loads(
        script("nop(1s);", text("iW.m", 'font: "monospace", weight: 700')), tmp_path, root=tmp_path
    )
    assert probe(made, "t.box.x", 0) == pytest.approx(4 * 0.6 * 40, abs=0.1)


def test_parts_are_made_only_where_they_are_named():
    made = scene(text("one two"))
    picture, show = made.at(0), made.start()
    assert show.get("t.words[1]") == "t.words[1]" and show.get("t.words[1].box.x") > 0
    assert show.get('t.part("two").world') == show.get("t.words[1].world")
    assert len(made._production.score.nodes) == len(scene("circle c(1);")._production.score.nodes)
    assert (show.picture() == picture).all() and (made.at(0) == picture).all()
    with pytest.raises(ValueError, match="can only be read"):
        show.set("t.words[1]", y=5)
    show = scene(text("one two") + "let words = t.words;").start()
    show.set("t.words[1]", fill="red")
    assert box_of(show.picture(), RED)


def test_own_names_hide_the_lists():
    assert probe(scene('text t("a b") { circle words(7); }'), "t.words.radius", 0) == 7


def test_parts_serve_declarations_in_any_order_and_spawned_actors():
    head = 'let second = t.words[1]; text t("a b", at: spot.at); for w in t.words { circle dot(2, at: w.world); } circle spot(1, at: (90, 70));'
    assert probe(scene(head), "dot[1].at", 0) == probe(scene(head), "second.world", 0)
    actor = 'actor tag(x) { text t("ab", at: (x, 80)); move(t.letters[1], 0, 30, over: 1s); }'
    spawned = scene(actor, "spawn(tag(100)); spawn(tag(300)); nop(2s);")
    assert (spawned.at(1) == scene(actor + "tag a(100); tag b(300);", "nop(2s);").at(1)).all()


def test_a_text_with_moved_parts_is_a_clip():
    head = text("HH", "visible: false") + 'rect r(900, fill: "black", clip: t);'
    members = "set(t.letters[1], y: 30); nop(1s);"
    assert ink(scene(head, members).at(0)) == near(ink(scene(text("HH"), members).at(0)), 1)


@pytest.mark.parametrize(
    ("head", "members", "place", "cause"),
    [
        ("text t(str(time / 1s));", "hide(t.letters[0]);", "letters", "`content` of `t` changes"),
        ('text t("a");', 'hide(t.words[0]); set(t, content: "b");', "words", "`content` of `t` changes"),
        ('text t() { span s("a"); }', 'hide(t.words[0]); set(s, content: "b");', "words", "changes"),
        ('text t("a", width: 9);', "hide(t.lines[0]); to(t, size: 9, over: 1s);", "lines", "`size` of `t`"),
        ("text t(str(len(t.letters)));", "", "t.letters", "depends on its own parts"),
        ('text t("cart");', 'hide(t.part("car"));', '"car"', "is not in `t`"),
        ('text t("a");', "hide(t.leters[0]);", "leters", "no property"),
        ("circle t(1);", 'hide(t.part("a"));', "part", "has no `part(...)`"),
        ('span s("a");', "", 'span s("a")', "stands directly in a `text`"),
        ('text t("a", line_height: 60);', "", "60", "from 0.1 to 10"),
        ('text t("a", weight: "heavy");', "", '"heavy"', "for bold, 700"),
    ],
)
def test_bad_input(head, members, place, cause):
    (error,) = errors(script(members + " nop(1s);", head))
    assert marked(error).rstrip(";") == place and cause in error.message
