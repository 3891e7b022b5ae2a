from shutil import copy

import numpy as np
import pytest
from sound.sound_kit import RATE, noise, tone, write
from support import STOCK


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    """Sounds of one second. `level.wav` is 0.5 throughout, so a mix of it shows the gain."""
    folder = tmp_path_factory.mktemp("studio")
    write(folder / "level.wav", np.full(RATE, 0.5))
    write(folder / "noise.wav", noise(1))
    write(folder / "loud.wav", tone(1, 100, 0.9))
    copy(STOCK / "mouth.svg", folder)
    (folder / "all.tsv").write_text("".join(f"0.{n + 1}\t{shape}\n" for n, shape in enumerate("ABCDEFGHX")))
    return folder
