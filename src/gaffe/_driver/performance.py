"""A timed script as it runs live. `Show` is its public face; the player and the studio use it directly."""

from __future__ import annotations

from contextlib import AbstractContextManager
from fractions import Fraction

from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault
from gaffe._base.samples import Samples
from gaffe._display.items import DisplayList
from gaffe._display.reel import Lens
from gaffe._driver.input_logs import Log
from gaffe._driver.production import Production
from gaffe._driver.soundtrack import LiveSound
from gaffe._raster import draw, load_all_kernels, prepare_pictures, unpremultiply
from gaffe._score.declarations import TICK, Event
from gaffe._stage.compose.preloading import preload
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.reel import TimedReel
from gaffe._stage.schedule.events import deliver
from gaffe._stage.stage import Stage, posed


class Performance:
    """`clock` is the sum of its steps, and `now` the latest tick, at which its stage stands.

    What it is sent is added to `log`. A fault of the script raises ScriptError.
    """

    def __init__(self, production: Production, lens: Lens, log: Log | None = None) -> None:
        if not isinstance(production.reel, TimedReel):
            fault = Fault(
                "a counted script cannot be played live", 'play it from a timed one: `shot("a.g");`'
            )
            raise fault.as_error(production.score.span)
        self.stage, self.clock, self._log = Stage(production.reel, lens), Fraction(0), log
        self._sound = LiveSound(self.stage)
        load_all_kernels()
        prepare_pictures(preload(production.reel, lens), lens.size)

    @property
    def now(self) -> Fraction:
        return self.clock // TICK * TICK

    def posed(self) -> AbstractContextManager[FilmPose]:
        return posed(self.stage, self.now)

    def advance(self, seconds: Fraction) -> None:
        # A bounded denominator keeps the sum of many odd steps small.
        self.clock = (self.clock + seconds).limit_denominator(10**12)
        with self.posed():
            self._sound.drop_backlog(self.clock)

    def send(self, happening: Event) -> None:
        with self.posed():
            deliver(happening, self.stage.runner, self.now)
        if self._log is not None:
            self._log.append((self.now, happening))

    def display_list(self) -> DisplayList:
        with self.posed() as pose:
            return self.stage.display_list(pose)

    def picture(self) -> Pixels:
        return unpremultiply(draw(self.display_list()))

    def sound(self) -> Samples:
        with self.posed():
            return self._sound.take(self.clock)
