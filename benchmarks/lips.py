"""Finding mouth shapes and mixing, against the time that the sound lasts."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from pathlib import Path

import gaffe
from benchmarks.timing import best_ms, report
from gaffe._base.files import Files
from gaffe._driver.soundtrack import soundtrack
from gaffe._media.audio import sounds
from gaffe._media.audio.lips import finding

TALK = Path(__file__).parent.parent / "examples" / "talk"
TEN_MINUTES = """
sound music("sounds/stroll.opus");
anime("long", 320, 180) {
  play(music, times: forever);
  pipe(times: 120) { play("sounds/sorry.opus"); cycle(5s) { to(music, volume: 0.2); } }
}
"""


def run() -> None:
    line = sounds.load(TALK / "sounds" / "sorry.opus", Files())
    lasts = ("the line lasts", 1000 * float(line.duration))
    report("shapes by spectrum", *best_ms(partial(finding.find, line, False)), lasts)
    if finding.knows_phonemes():
        by_phonemes = partial(finding.find, line, True)
        report("shapes by phonemes, loading the model", *best_ms(by_phonemes, rounds=1), lasts)
        report("shapes by phonemes", *best_ms(by_phonemes, rounds=3), lasts)
    production = gaffe.loads(TEN_MINUTES, TALK)._production

    def mix() -> int:
        return sum(map(len, soundtrack(production, Fraction(0), Fraction(600)).samples or ()))

    report("mixing ten minutes of ducked music and lines", best_ms(mix, rounds=2)[0] / 1000, unit="s")
