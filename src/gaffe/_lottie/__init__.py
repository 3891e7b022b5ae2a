"""A film's display lists to a Lottie animation. docs/guides/web-and-games.md says what comes through.

`reading` takes each frame apart into `marks`, with `pictures` for what Lottie cannot say and `puppets` for
drawings that bend. `tracks` follows the marks from frame to frame. `layers` writes each track, with the help
of `transforms`, `outlines`, `paints` and `drawings`, whose changes `keyframes` fits. `document` does it all.
"""
