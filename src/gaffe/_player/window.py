"""The window: it letterboxes pictures, and maps its pixels to the frame's."""

from __future__ import annotations

import os

import pygame

from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault
from gaffe._display.reel import Lens

Size = tuple[int, int]
# SDL falls back on these when it finds no screen.
_BLIND_DRIVERS = ("offscreen", "dummy", "evdev")
_MOST_OF_THE_DESKTOP = 0.9


class Window:
    """Shows frames of `frame_size`, which is the script's. Raises a Fault where there is no display."""

    def __init__(self, frame_size: Size) -> None:
        self.frame_size = frame_size
        self._picture: pygame.Surface | None = None
        self._title = ""
        hint = "run it on a desktop, or write a film with `gaffe SCRIPT`"
        try:
            pygame.display.init()
            if pygame.display.get_driver() in _BLIND_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
                raise Fault("there is no display to open a window on", hint)
            room = [int(side * _MOST_OF_THE_DESKTOP) for side in pygame.display.get_desktop_sizes()[0]]
            size = _fitted(frame_size, (min(room[0], frame_size[0]), min(room[1], frame_size[1]))).size
            pygame.display.set_mode(size, pygame.RESIZABLE)
        except pygame.error as error:
            raise Fault(f"there is no display to open a window on: {error}", hint) from None

    @property
    def lens(self) -> Lens:
        """Pictures are drawn at the window's own size, so they are sharp at any."""
        return Lens(self._place.size)

    def in_frame(self, pixel: tuple[int, int]) -> dict[str, float]:
        """The `x` and `y` of a window's pixel. Those on the bars lie outside the frame."""
        place, (width, height) = self._place, self.frame_size
        return {
            "x": round((pixel[0] - place.left) * width / place.width, 2),
            "y": round((pixel[1] - place.top) * height / place.height, 2),
        }

    def present(self, pixels: Pixels) -> None:
        """Shows a picture. Its pixels are premultiplied, so what is clear shows black."""
        self._picture = pygame.image.frombuffer(pixels.data, (pixels.shape[1], pixels.shape[0]), "RGBX")
        self.refresh()

    def refresh(self) -> None:
        screen, place, picture = pygame.display.get_surface(), self._place, self._picture
        if place.size != screen.get_size():
            screen.fill("black")
        if picture is not None:
            fits = picture.get_size() == place.size
            screen.blit(picture if fits else pygame.transform.smoothscale(picture, place.size), place)
        pygame.display.flip()

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            pygame.display.set_caption(title)

    @property
    def _place(self) -> pygame.Rect:
        return _fitted(self.frame_size, pygame.display.get_surface().get_size())


def _fitted(size: Size, room: Size) -> pygame.Rect:
    """The largest box of that shape, in the middle of the room."""
    zoom = min(room[0] / size[0], room[1] / size[1])
    width, height = (max(1, round(side * zoom)) for side in size)
    return pygame.Rect((room[0] - width) // 2, (room[1] - height) // 2, width, height)
