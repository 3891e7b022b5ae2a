"""What lets a render leave out the film, or a scene, that is as it was in an earlier render."""

from __future__ import annotations

import sys
from contextlib import suppress
from fractions import Fraction
from functools import cache
from hashlib import sha256
from pathlib import Path

from gaffe._driver.production import Production
from gaffe._media.audio.sounds import MemorySound, Sound
from gaffe._render.job import Keys


def keys_of(production: Production, duration: Fraction) -> Keys:
    files, score = production.files, production.score
    reads = list(files.contents)
    has_shots = any(isinstance(name, tuple) and name[0] == "shot" for name in production.loaded)
    # A scene's key covers what was compiled from the scripts. It does not look inside a shot.
    scripts = production.compiled.scripts[:1] if has_shots else production.compiled.scripts
    sounds = [each for each in production.loaded.values() if isinstance(each, Sound)]
    # A scene's own key has the digest of each line that is synthesised for it.
    lines = [each.digest for each in sounds if isinstance(each, MemorySound) and not has_shots]
    others = [(each.path, each.digest) for each in sounds if has_shots or not isinstance(each, MemorySound)]
    surroundings = files.listings, files.is_confined, others, _machine()
    settings = [
        (name, each.value) for name, each in score.settings.items() if name not in ("ease", "background")
    ]
    assets = [read for read in reads if read[0].resolve() not in scripts]
    params = [(name, each.value) for name, each in production.compiled.params.items()]
    source = score.span.source
    folder = source.folder.absolute()
    return Keys(
        film=_hashed(
            source.text, folder, params, score.size, production.log, reads, lines, duration, surroundings
        ),
        scenes=_hashed(score.size, settings, folder, assets, surroundings),
        # A warning that only drawing finds would not be given again, and a file read later is in no key.
        can_keep=lambda: not production.has_new_warnings and len(files.contents) == len(reads),
    )


def _hashed(*parts: object) -> str:
    return sha256(repr(parts).encode(errors="surrogatepass")).hexdigest()


@cache
def _machine() -> tuple[object, ...]:
    """The installed packages and fonts, any of which may change a picture."""
    from gaffe._media.text.font_catalog import installed_files

    packages = [path.name for folder in sys.path for path in sorted(Path(folder).glob("*.dist-info"))]
    fonts = []
    for path in installed_files():
        with suppress(OSError):
            status = path.stat()
            fonts.append((path, status.st_size, status.st_mtime_ns))
    return tuple(packages), tuple(fonts)
