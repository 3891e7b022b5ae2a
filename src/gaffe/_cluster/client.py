"""Work on the workers of a dask.distributed cluster. They share no disk with this process."""

from __future__ import annotations

import copyreg
import logging
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any, TypeVar

import dask
from distributed import Client, KilledWorker, LocalCluster, Security
from distributed.client import FutureCancelledError

from gaffe._base.diagnostics import Fault
from gaffe._render.edition import source_version
from gaffe._render.job import ClusterLost, Listener
from gaffe._render.pipeline import usable_cores

T = TypeVar("T")

_CONNECT_SECONDS, _SECONDS_WITHOUT_WORKERS, _POLL_SECONDS = 10, 60, 2
_KEPT_BYTES = 512 << 20
_SAME_INSTALL = "install the same gaffe, Python and libraries on every machine"
# Those that shape a picture or a sound.
_LIBRARIES = (
    "av",
    "numba",
    "numpy",
    "fonttools",
    "pillow",
    "pythoncdt",
    "resvg",
    "scipy",
    "skia-pathops",
    "uharfbuzz",
)
_SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "1TB",
    "distributed.worker.profile.enabled": False,
    # A local cluster's web pages would be open to every user of the machine.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}

# A path pickles as a PosixPath or a WindowsPath, and neither can be made on the other platform.
copyreg.pickle(type(Path()), lambda path: (Path, (path.as_posix(),)))


@cache
def versions() -> dict[str, str]:
    python = "{}.{}".format(*sys.version_info)
    return {
        "Python": python,
        **{name: metadata.version(name) for name in _LIBRARIES},
        "gaffe": source_version(),
    }


def _check(theirs: dict[str, str], ours: dict[str, str], worker: str) -> None:
    for name, version in ours.items():
        if theirs.get(name) != version:
            message = f"{worker} has another version of {name}: `{theirs.get(name)}`, not `{version}`"
            raise ClusterLost(message, _SAME_INSTALL)


def _checked(wanted: dict[str, str], work: Callable[..., T], *arguments: Any) -> T:
    """A worker may join after the others were checked."""
    _check(versions(), wanted, "a worker")
    return work(*arguments)


def _unpacked(unpack: Callable[..., T], data: bytes, *more: Any) -> T:
    return unpack(zlib.decompress(data), *more)


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._kept: dict[str, tuple[Any, int]] = {}
        self._threads, self._counted_at = 0, -float("inf")

    @property
    def width(self) -> int:
        """How many tasks its workers take at once. Workers come and go."""
        if monotonic() - self._counted_at > _POLL_SECONDS:
            with _in_touch():
                self._threads, self._counted_at = sum(self._client.nthreads().values()), monotonic()
        return self._threads

    def share(self, digest: bytes, read: Callable[[], bytes], unpack: Callable[..., Any], *more: Any) -> Any:
        """An argument for `run`, which arrives as `unpack(read(), *more)`. Workers fetch it by its hash.

        It goes as a task, not as scattered data, so the scheduler can make it again if a worker dies.
        """
        key = f"gaffe-part-{digest.hex()}"
        if key not in self._kept:
            while sum(size for _, size in self._kept.values()) > _KEPT_BYTES:
                del self._kept[next(iter(self._kept))]
            data = read()
            with _in_touch():
                future = self._client.submit(_unpacked, unpack, zlib.compress(data, 1), *more, key=key)
            self._kept[key] = future, len(data)
        self._kept[key] = self._kept.pop(key)
        return self._kept[key][0]

    def run(self, work: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        """Starts `work(*arguments)` on a worker. Gives a function that waits for it, or raises its fault."""
        with _in_touch():
            future = self._client.submit(_checked, versions(), work, *arguments, pure=False)

        def wait() -> T:
            staffed_at = monotonic()
            while monotonic() - staffed_at < _SECONDS_WITHOUT_WORKERS:
                with _in_touch(), suppress(TimeoutError):
                    result: T = future.result(_POLL_SECONDS)
                    return result
                if self.width:
                    staffed_at = monotonic()
            raise ClusterLost(
                f"the cluster has had no worker for {_SECONDS_WITHOUT_WORKERS}s",
                "start one with `dask worker`",
            )

        return wait

    def check_workers(self) -> None:
        with _in_touch():
            answers = self._client.run(versions, on_error="return")
        for address, answer in answers.items():
            if not isinstance(answer, dict):
                raise Fault(f"the worker at `{address}` cannot run gaffe: {answer}", _SAME_INSTALL)
            _check(answer, versions(), f"the worker at `{address}`")


@contextmanager
def _in_touch() -> Iterator[None]:
    try:
        yield
    except KilledWorker:
        raise Fault("this work killed each worker that tried it", "give the workers more memory") from None
    except ImportError as error:
        raise ClusterLost(f"the cluster cannot run gaffe: {error}", _SAME_INSTALL) from None
    except (OSError, FutureCancelledError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise ClusterLost(f"the cluster has failed: {cause}", "see its scheduler's log") from None


@contextmanager
def connected(address: str, jobs: int | None, listener: Listener) -> Iterator[Cluster]:
    """`local` starts `jobs` workers on loopback, for the length of the block."""
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_SETTINGS))
        # Dask logs each failure with its traceback, besides raising it.
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)
        place = address
        if address == "local":
            folder = stack.enter_context(TemporaryDirectory(prefix="gaffe-"))
            place = stack.enter_context(_local(jobs or usable_cores(), folder))
        try:
            client = stack.enter_context(Client(place, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError):
            hint = "give the address that `dask scheduler` prints, such as `tcp://HOST:8786`, or `local`"
            raise Fault(f"no scheduler answers at `{address}`", hint) from None
        cluster = Cluster(client)
        cluster.check_workers()
        if not cluster.width:
            listener.notice("the cluster has no worker yet; gaffe waits for one")
        yield cluster


def _local(workers: int, folder: str) -> Any:
    """Any user of the machine can reach its ports, so it talks only to those who hold a key made just now."""
    return LocalCluster(
        security=Security.temporary(),
        protocol="tls",
        local_directory=folder,
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        silence_logs=logging.CRITICAL + 1,
    )
