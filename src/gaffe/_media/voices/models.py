"""Where the models of voices lie, and what their cards say. Nothing here goes to the network."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.disk_cache import users_folder
from gaffe._base.shell import quoted
from gaffe._base.source import Span

# The list always shows these, so that a newcomer has some to choose from.
SUGGESTED = {
    "en_GB-cori-high": "English, Great Britain",
    "en_US-john-medium": "English, United States",
    "en_US-ljspeech-medium": "English, United States",
}
CARD = "MODEL_CARD"
# The MD5 of each file as the publisher states it, in the form that `md5sum` prints.
CHECKSUMS = "MD5SUMS"
HUB = "https://huggingface.co"
REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"([a-z]{2,3})_([A-Z]{2})-(\w{1,60})-(\w{1,10})")


@dataclass(frozen=True)
class VoiceModel:
    """`name` is what messages call it. One that `is_downloaded` can be fetched again."""

    name: str
    path: Path
    is_downloaded: bool = False
    place: Span | None = field(default=None, compare=False)  # where a script names it

    @property
    def config(self) -> Path:
        return self.path.with_name(f"{self.path.name}.json")

    def damaged(self, cause: str) -> Fault:
        mend = "copy the model and its `.json` again"
        if self.is_downloaded:
            mend = f"to download it again, run: {get_command(self.name)}"
        return Fault(f"the voice `{self.name}` is damaged: {cause}", mend, span=self.place)


def voices_folder() -> Path:
    """`GAFFE_VOICES`, or a folder among the user's data. It is no cache: nothing in it is deleted."""
    if named := os.environ.get("GAFFE_VOICES"):
        return Path(named)
    return users_folder(user_data_path) / "voices"


def is_file_name(model: str) -> bool:
    return model.lower().endswith(".onnx")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        known = sorted({*SUGGESTED, *installed()})
        near = [f"did you mean `{each}`?" for each in known if f"-{name.lower()}-" in each][:1]
        raise Fault(
            f"`{name[:80]}` is not the name of a voice",
            *(near or suggest(name, known)),
            "a name is like `en_US-john-medium`, as `gaffe voices` shows; a model's file ends in `.onnx`",
        )


def get_command(name: str) -> str:
    return quoted("gaffe", "voices", "get", name)


def downloaded(name: str) -> VoiceModel:
    """Raises a Fault if it has not been downloaded."""
    model = VoiceModel(name, voices_folder() / name / f"{name}.onnx", True)
    if not (os.path.isfile(model.path) and os.path.isfile(model.config)):  # noqa: PTH113 (it never raises)
        known = {*SUGGESTED, *installed()}
        near = () if name in known else suggest(name, known)
        raise Fault(f"the voice `{name}` is not downloaded", f"run: {get_command(name)}", *near)
    return model


def installed() -> list[str]:
    found = (path.parent.name for path in voices_folder().glob("*/*.onnx") if path.stem == path.parent.name)
    return sorted(filter(_NAME.fullmatch, found))


def stated_checksums(folder: Path) -> dict[str, str]:
    """By file name. A voice that was put there by hand has none."""
    with suppress(OSError):
        text = (folder / CHECKSUMS).read_text("utf-8", "replace")
        return {name: checksum for checksum, name in re.findall(r"(?m)^(\w{32})  (.+)$", text)}
    return {}


def language_and_licence(name: str) -> tuple[str, str]:
    """As the voice's card states them. Where that cannot be read, the licence says so."""
    card = ""
    with suppress(OSError):
        card = (voices_folder() / name / CARD).read_text("utf-8", "replace")
    language = re.search(r"(?im)^\W*Language:.*\((.+)\)", card)
    licence = re.search(r"(?im)^\W*Licen[cs]e:[ \t]*(\S.*)", card)
    terms = (
        licence[1].strip() if licence else f"{'not stated' if card else 'card not read'}: {_card_page(name)}"
    )
    if terms.lower() == "see url" and (address := re.search(r"(?im)^\W*URL:[ \t]*(\S+)", card)):
        terms = f"see {address[1]}"
    return language[1] if language else SUGGESTED.get(name, name.partition("-")[0]), terms


def _card_page(name: str) -> str:
    return f"{HUB}/{REPOSITORY}/blob/main/{name.partition('_')[0]}/{name.replace('-', '/')}/{CARD}"
