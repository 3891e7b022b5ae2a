import pytest
from support import GREEN, box_of, marked

import gaffe

PAINT = 'paint(been, "background"); PAN;'


@pytest.mark.parametrize(
    "text",
    [
        "a,1,2\nb,9,2\nc,9,7\nd,1,7\nbeen!00FF00=a,b,c,d",
        "\ufeff# kop\r\n\r\n a ! 2 , 1.0 , +2 # hier\r\nb!0,9,2\r\nc,9.,7e0\r\nd,\t1,7\r\nbeen ! 00ff00 = { a , b , c , d }\r\n\x1a",
        "been!00FF00={\r  knieën, 足,\r  c 2, d,\r}\rknieën,1,2,,\r足,9,2;\rc 2,9,7\rd,1,7\r,,,",
        "a,1,2\nb,9,2\nc,9,7\nd,1,7\nbeen!#00FF00=a,b,c,d,a # closed",
    ],
)
def test_ways_of_writing_one_square(counted, text):
    assert box_of(counted(PAINT, text).frame(1), GREEN, 0) == (1, 2, 9, 7)


@pytest.mark.parametrize(
    ("line", "place", "said"),
    [
        ("been!00FF00=heup,knie,heil", "heil", "did you mean `hiel`"),
        ("been!00FF00=heup,knie", "heup,knie", "three points"),
        ("been!green=heup,knie,hiel", "green", "six hex digits"),
        ("been=heup,knie,hiel", "been=heup,knie,hiel", "name!RRGGBB"),
        ("teen,1,5,2,5", "teen,1,5,2,5", "fractions with a dot"),
        ("teen,1,x", "x", "not a number"),
        ("teen!-1,1,1", "-1", "negative"),
        ("teen,1e999,1", "1e999", "outside any picture"),
        ("knie,1,1", "knie", "already a point"),
        ("My drawing", "My drawing", "start a remark with #"),
    ],
)
def test_a_fault_is_placed_in_the_region_file_and_said_once(counted, line, place, said):
    sound = "" if line.startswith("been") else "\nbeen!00FF00=heup,knie,hiel"
    with pytest.raises(gaffe.ScriptError, match=said) as caught:
        counted(PAINT, f"heup,0,0\nknie,9,0\nhiel,0,9\n{line}{sound}")
    [fault] = caught.value.diagnostics
    assert (fault.file[-4:], fault.line, marked(fault)) == ("r.lm", 4, place)


def test_a_region_is_named_bare_or_in_quotes(counted):
    assert box_of(counted('paint("a", "background"); PAN;').frame(1), GREEN) == (10, 10, 20, 20)
    with pytest.raises(gaffe.ScriptError, match=r"no region `bouw`[^$]*did you mean `bow`"):
        counted("move(bouw, 1, 1); PAN;")
