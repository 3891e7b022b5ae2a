"""The outputs, as a browser plays them."""

import json
import os
import queue
import shutil
import signal
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from render.fake_reels import job_of, plain, write

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --no-proxy-server"
PAGE = """<script type="module">
function pixels(source) {
  const pen = new OffscreenCanvas(64, 32).getContext("2d");
  pen.drawImage(source, 0, 0);
  return [8, 56].map(x => [...pen.getImageData(x, 16, 1, 1).data]);
}
async function movie(name) {
  const file = await (await fetch(name)).blob();
  const video = Object.assign(document.createElement("video"), {muted: true, src: URL.createObjectURL(file)});
  document.documentElement.append(video);
  await new Promise((ended, failed) => { video.onended = ended; video.play().catch(failed); });
  const sound = (await new OfflineAudioContext(2, 1, 48000).decodeAudioData(await file.arrayBuffer())).getChannelData(0);
  return {seconds: video.duration, last: pixels(video), click: sound.findIndex(sample => sample > 0.4)};
}
async function loop(name, type) {
  const decoder = new ImageDecoder({data: await (await fetch(name)).arrayBuffer(), type});
  await decoder.tracks.ready;
  const track = decoder.tracks.selectedTrack;
  const {image} = await decoder.decode({frameIndex: track.frameCount - 1});
  return {seconds: (image.timestamp + image.duration) / 1e6, last: pixels(image), loops: track.repetitionCount === Infinity};
}
const found = await Promise.all([
  movie("a.mp4"), movie("a.webm"), loop("a.webp", "image/webp"), loop("a.apng", "image/png"), loop("a.gif", "image/gif"),
].map(each => each.catch(String)));
fetch("/", {method: "POST", body: JSON.stringify(found)});
</script>"""
NAMES = ["a.mp4", "a.webm", "a.webp", "a.apng", "a.gif"]
COLOR = (200, 60, 40)


def half_clear(index):
    pixels = plain(COLOR if index >= 6 else (0, 0, 40 * int(index)), (64, 32))
    pixels[:, 32:] = 0
    return pixels


def report_of_page(folder):
    """What the folder's index.html posts back."""
    reports = queue.Queue()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        flags = [
            *FLAGS.split(),
            f"--user-data-dir={folder / 'profile'}",
            *["--no-sandbox"] * (os.geteuid() == 0),
        ]
        command = ["chromium", *flags, f"http://127.0.0.1:{server.server_port}/"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as browser:
            try:
                return reports.get(timeout=120)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_chromium_plays_them_with_their_length_colour_alpha_and_sound(tmp_path):
    sound = np.zeros((24_000, 2), np.float32)
    sound[12_000:12_040] = 0.8
    for name in NAMES:
        write(job_of(half_clear, 12, transparent=name != "a.mp4"), tmp_path / name, sound=[sound])
    (tmp_path / "index.html").write_text(PAGE)
    for name, found in zip(NAMES, report_of_page(tmp_path), strict=True):
        assert isinstance(found, dict), (name, found)
        assert found["seconds"] == pytest.approx(0.5, abs=0.002), name
        assert np.allclose(found["last"], [(*COLOR, 255), (0, 0, 0, 255 * (name == "a.mp4"))], atol=4), name
        # Chromium rounds the priming of a WebM to that format's clock, which counts milliseconds.
        slack = {"a.mp4": 0, "a.webm": 24}
        assert abs(found["click"] - 12_000) <= slack[name] if name in slack else found["loops"], name
