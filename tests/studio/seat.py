"""A place at the studio in headless Chromium, for the tests that use it as an animator would."""

import time

from playwright.sync_api import expect

RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
# The first picture may have to wait for the kernels to compile.
PATIENCE = 120


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Seat:
    def __init__(self, page, studio):
        self.page, self.script, self._address = page, studio.script, studio.address

    def open(self, text):
        self.script.write_text(text)
        self.page.goto(self._address)
        lines = self.page.locator("#source > div")
        until(lambda: lines.all_text_contents() == text.splitlines())
        state = self.page.request.post(f"{self._address}api/params", data={"params": {}}).json()
        assert not state["messages"]
        until(lambda: self.page.get_attribute("#picture", "data-build") == str(state["film"]["build"]))

    def shows(self, frame):
        expect(self.page.locator("#picture")).to_have_attribute("data-frame", str(frame))

    def color(self, x, y):
        read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
        return self.page.locator("#picture").evaluate(read, [x, y])[:3]

    def sees(self, x, y, color):
        until(lambda: self.color(x, y) == color)

    def spot(self, x, y, width=160):
        box = self.page.locator("#picture").bounding_box()
        return box["x"] + x * box["width"] / width, box["y"] + y * box["width"] / width

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def handle(self, name):
        """The middle of the first handle whose label starts so. Handles are made anew all the time."""
        middle = """(name) => {
          const box = document.querySelector(`circle[data-name^="${name}"]`)?.getBoundingClientRect();
          return box && [box.x + box.width / 2, box.y + box.height / 2];
        }"""
        until(lambda: self.page.evaluate(middle, name))
        return tuple(self.page.evaluate(middle, name))

    def drop(self, name, data, x, y):
        """Drops a file of these bytes, or of so many zeros, on this place of the page."""
        dropping = """([name, data, clientX, clientY]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([new Uint8Array(data)], name));
          const event = new DragEvent("drop", {dataTransfer, clientX, clientY, bubbles: true, cancelable: true});
          document.elementFromPoint(clientX, clientY).dispatchEvent(event);
        }"""
        self.page.evaluate(dropping, [name, data if isinstance(data, int) else list(data), x, y])

    def on_ruler(self, share):
        box = self.page.locator("#ruler").bounding_box()
        return box["x"] + share * box["width"], box["y"] + 10

    def lit_line(self):
        return self.page.locator("#source > .chosen")
