"""A real scheduler and two worker processes, on loopback."""

import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from render.fake_reels import contents, noise
from speed.speed_kit import render, rolling
from support import STOCK, run, save, wait_until

import gaffe
from gaffe._base.diagnostics import Fault
from gaffe._cluster.segments import SegmentSender
from gaffe._driver.render_plan import plan_render
from gaffe._driver.rendering import Options
from gaffe._render.job import Listener

distributed = pytest.importorskip("distributed")
cluster = pytest.importorskip("gaffe._cluster.client")

# A worker that fails if it opens any file of a test's folder.
BLIND_WORKER = """
import sys
from distributed.cli.dask_worker import main
hidden = sys.argv.pop(1)
def hide(event, arguments):
    if event == "open" and str(arguments[0]).startswith(hidden):
        raise PermissionError(arguments[0])
sys.addaudithook(hide)
main()
"""


@contextmanager
def started(*words, folder):
    process = subprocess.Popen([sys.executable, *words], cwd=folder, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    """The scheduler's address, and the workers' processes."""
    folder = tmp_path_factory.mktemp("farm")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared = [*local, "--scheduler-file", "farm.json"]
    worker = ["-c", BLIND_WORKER, str(folder.parent / "test_"), "--no-nanny", "--nthreads", "1", *shared]
    with ExitStack() as stack:
        stack.enter_context(started("-m", "dask", "scheduler", "--port", "0", *shared, folder=folder))
        workers = [stack.enter_context(started(*worker, folder=folder)) for _ in range(2)]
        with distributed.Client(scheduler_file=folder / "farm.json", timeout=120) as client:
            client.wait_for_workers(2, 120)
            address = client.scheduler.address
        yield address, workers


def test_rows_come_back_as_they_would_be_made_here(farm):
    for folder in (".git", "art", "scripts"):
        Path(folder).mkdir()
    for index, name in enumerate(["art/a.png", "art/b.png", "art/c.png"]):
        save(name, noise(index, (16, 16)))
    Path("scripts/frame.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><image href="../art/c.png" width="16" height="16"/></svg>'
    )
    shutil.copy(STOCK / "chime.wav", "scripts")
    Path("scripts/a.g").write_text("""param face = "../art/a.png"; sound chime("chime.wav");
        sprite s(face, at: (10, 10)); sprite f("frame.svg", at: (30, 10));
        anime("a", 48, 32) { play(chime); move(s, 9, 9, over: 0.25s); }""")
    Path("t.csv").write_text(
        f"name,face\nx,\ny,../art/b.png\nbad,none.png\nz,{Path('art/b.png').absolute()}\n"
    )
    for output in ("{name}.mp4", "{name}/%d.png"):
        here = run("scripts/a.g", "--each", "t.csv", "-o", f"here/{output}")
        there = run("scripts/a.g", "--each", "t.csv", "-o", f"there/{output}", "--cluster", farm[0])
        assert (there.exit_code, there.stderr) == (1, here.stderr)
        assert there.stdout == here.stdout.replace("here", "there")
    assert Path("there/z.mp4").exists()
    assert contents(Path("there")) == contents(Path("here"))


@pytest.mark.parametrize("is_alike", [True, False])
def test_a_row_with_installed_fonts_is_drawn_here_if_the_worker_has_others(farm, monkeypatch, is_alike):
    # The default font has no star.
    Path("a.g").write_text('param name = ""; text t(name, at: (16, 16)); anime("a", 32, 32) {}')
    Path("t.csv").write_text("name\n★\n")
    if not is_alike:
        monkeypatch.setattr("gaffe._cluster.films._installed_fonts", lambda: b"others")
    run("a.g", "--each", "t.csv", "-o", "here.png")
    there = run("a.g", "--each", "t.csv", "-o", "there.png", "--cluster", farm[0])
    assert ("is drawn here" in there.stderr) != is_alike
    assert Path("there.png").read_bytes() == Path("here.png").read_bytes()


def test_a_worker_of_another_version_is_refused(farm):
    Path("a.g").write_text(rolling(1))
    with cluster.connected(farm[0], None, Listener()) as joined, pytest.MonkeyPatch.context() as patch:
        patch.setitem(cluster.versions(), "gaffe", "older")
        result = run("a.g", "--cluster", farm[0])
        with pytest.raises(Fault, match="another version of gaffe"):
            joined.run(abs, -1)()
    assert result.exit_code == 1
    assert "has another version of gaffe" in result.stderr
    assert not Path("a.mp4").exists()


def test_an_address_where_nothing_listens_is_a_fault(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    Path("a.g").write_text(rolling(1))
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        result = run("a.g", "--cluster", f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
    assert result.exit_code == 1
    assert "no scheduler answers" in result.stderr


def test_a_local_cluster_makes_the_same_film_and_fills_the_cache():
    Path("a.g").write_text(rolling(3))
    assert run("a.g", "--cluster", "local", "--jobs", "1").exit_code == 0
    there = Path("a.mp4").read_bytes()
    assert render(rolling(3)) == (there, 72)
    assert render(rolling(3), cache=False)[0] == there


def test_the_film_is_the_local_one_though_a_worker_is_killed_halfway(farm, monkeypatch):
    address, workers = farm
    save("p.png", noise(1))
    text = 'sprite p("p.png", at: (32, 24), angle: time / 9s);' + rolling(30)
    here, _ = render(text, cache=False)

    class Killer(Listener):
        def progress(self, done, total):
            if done == total // 3:
                workers[0].kill()

    plan = plan_render(gaffe.loads(text)._production, None, Options(cache=False, profile=True))
    with cluster.connected(address, None, Listener()) as joined:
        plan.write(Killer(), SegmentSender(joined))
        wait_until(lambda: joined.width == 1)
        assert Path("a.mp4").read_bytes() == here
        assert "drawing" not in plan.job.stopwatch.seconds

        workers[1].kill()
        monkeypatch.setattr(cluster, "_SECONDS_WITHOUT_WORKERS", 0.5)
        monkeypatch.setattr(cluster, "_POLL_SECONDS", 0.1)
        workers[1].wait()
        with pytest.raises(Fault, match="no worker"):
            joined.run(abs, -1)()


def test_a_local_cluster_takes_work_only_from_the_process_that_started_it():
    with cluster.connected("local", 1, Listener()) as joined:
        assert joined.run(abs, -1)() == 1
        client = joined._client
        anonymous = ssl.create_default_context()
        anonymous.check_hostname, anonymous.verify_mode = False, ssl.CERT_NONE

        def ask(address, **arguments):
            async def identify():
                async with distributed.rpc(address, timeout=1, connection_args=arguments) as remote:
                    return await remote.identity()

            return client.sync(identify)

        for address in (client.scheduler.address, *client.nthreads()):
            assert ask(address, **client.security.get_connection_args("client"))["type"]
            with pytest.raises(OSError):
                ask(address, ssl_context=anonymous)
