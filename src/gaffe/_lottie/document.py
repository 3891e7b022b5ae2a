"""A whole Lottie animation, as JSON or as a dotLottie archive."""

from __future__ import annotations

from base64 import b64encode
from importlib.metadata import version
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._lottie.assets import Assets, compact, numbered
from gaffe._lottie.keyframes import Json, number
from gaffe._lottie.layers import LayerWriter
from gaffe._lottie.notes import Notes
from gaffe._lottie.pictures import PictureAssets
from gaffe._lottie.reading import Reader
from gaffe._lottie.tracks import Tracks
from gaffe._output.target import Lottie, Marker, ending_of
from gaffe._render.job import Job, Listener

# Players read `v` as the version of the After Effects exporter whose conventions the file follows.
_VERSIONS = {"v": "5.12.0", "ver": 10000}
_ID = "film"


def write_lottie(job: Job, target: Lottie, name: str, file: BinaryIO, listener: Listener) -> None:
    """Raises a Fault if the film passes a limit."""
    pictures, notes, tracks, total = PictureAssets(), Notes(), Tracks(), len(job.frames)
    reader, count = Reader(pictures, notes), 0
    for index, frame in enumerate(job.frames):
        listener.progress(index, total)
        with job.stopwatch.phase("posing"):
            display_list = job.reel.display_list(job.time(frame), job.lens)
        with job.stopwatch.phase("converting"), limits.deep_recursion():
            count += tracks.add(index, reader.marks(display_list))
            if count > limits.LOTTIE_SHAPES:
                raise Fault(
                    f"the frames of this Lottie together pass the limit of {limits.LOTTIE_SHAPES:,} shapes",
                    "make them fewer with `--fps` or `--to`, or write a `.webm`",
                )
    assets, cuts = Assets(total), [marker.frames.start for marker in target.markers]
    with job.stopwatch.phase("converting"), limits.deep_recursion():
        writer = LayerWriter(assets, pictures, notes, cuts, lambda: listener.progress(total - 1, total))
        layers = numbered(writer.film(tracks, job.lens.size))
        (width, height), rate = job.lens.size, number(float(job.fps), 6)
        head = {**_VERSIONS, "nm": name, "fr": rate, "ip": 0, "op": total, "w": width, "h": height}
        tail = {"layers": layers, "markers": list(map(_marker, target.markers))}
        if ending_of(target) == ".json":
            file.write(compact(head | {"assets": _assets(assets, None)} | tail).encode() + b"\n")
        else:
            files: dict[str, bytes] = {}
            _write_archive(file, head | {"assets": _assets(assets, files)} | tail, files)
    listener.progress(total, total)
    for notice in notes.notices():
        listener.notice(notice)


def _marker(marker: Marker) -> Json:
    return {"cm": marker.name, "tm": marker.frames.start, "dr": len(marker.frames)}


def _assets(assets: Assets, files: dict[str, bytes] | None) -> list[Json]:
    """Pictures are put among the `files` of an archive, or else into the JSON itself."""
    listed = []
    for picture, name in assets.pictures.items():
        if files is None:
            place = {
                "u": "",
                "p": f"data:image/{picture.kind};base64,{b64encode(picture.data).decode()}",
                "e": 1,
            }
        else:
            files[f"i/{name}.{picture.kind}"] = picture.data
            place = {"u": "/i/", "p": f"{name}.{picture.kind}", "e": 0}
        listed.append({"id": name, "w": picture.width, "h": picture.height, **place})
    return [*listed, *assets.compositions.values()]


def _write_archive(file: BinaryIO, animation: Json, pictures: dict[str, bytes]) -> None:
    """Version 2 of dotLottie. Its entries have no dates, so the same film gives the same bytes."""
    manifest = {"version": "2", "generator": f"gaffe {version('gaffe-anim')}", "animations": [{"id": _ID}]}
    texts = {"manifest.json": compact(manifest).encode(), f"a/{_ID}.json": compact(animation).encode()}
    with ZipFile(file, "w") as archive:
        for name, data in (texts | pictures).items():
            entry = ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
