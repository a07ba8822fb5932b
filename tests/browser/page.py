"""What the tests of pflame's page share. They use it with the mouse and the keyboard."""
import atexit
import functools
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from chromium import Chromium

STACKS = """app;main;parse;alloc 30
app;main;parse;parse;scan 20
app;main;draw;alloc 10
app;idle 40
"""
BOXES = """Array.from(document.querySelectorAll("#frames g"), (g) => {
  const {x, y, width} = g.children[1].getBoundingClientRect();
  const text = g.querySelector("text");
  return {tip: g.children[0].textContent, fill: g.children[1].getAttribute("fill"),
          label: text?.textContent ?? "", x, y, width, bars: g.querySelectorAll("path").length,
          overflow: (text?.getBoundingClientRect().right ?? 0) - x - width};
})"""


@functools.cache
def the_browser():
    browser = Chromium()
    atexit.register(browser.close)
    return browser


def sample(names, **fields):
    """A line of psym's. A frame is a name, or a dictionary of its fields."""
    frames = [name if isinstance(name, dict) else {"sym": name} for name in reversed(names)]
    stack = [{"ip": "0x1", "dso": "/opt/app", **frame} for frame in frames]
    return json.dumps({"type": "sample", "event": "cpu-clock", "comm": "app", "pid": 7, "tid": 7,
                       "period": 1_000_000, "stack": stack, **fields}) + "\n"


def weights_in(folded):
    lines = (line.rsplit(" ", 1) for line in folded.splitlines())
    return [(stack.split(";"), float(weight)) for stack, weight in lines]


def share(folded, test):
    """The share of the stacks that pass the test, as the page words it."""
    stacks = weights_in(folded)
    part = sum(weight for names, weight in stacks if test(names))
    return f"{100 * part / sum(weight for _, weight in stacks):.2f}%"


class PageTest(unittest.TestCase):
    def setUp(self):
        self.browser = the_browser()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.browser.resize(1280, 800)
        self.pictures = 0
        self.url = ""

    def tearDown(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        requests = self.browser.seen("Network.requestWillBeSent")
        self.assertEqual([request["request"]["url"] for request in requests], [self.url])

    def show(self, *inputs, options=(), query="", status=0):
        self.inputs = [self.folder / f"input{number}" for number in range(len(inputs))]
        for path, text in zip(self.inputs, inputs):
            path.write_bytes(text.encode(errors="surrogateescape"))
        self.pictures += 1
        picture = self.folder / f"{self.pictures}.svg"
        run = subprocess.run(["pflame", "-o", picture, *options, *self.inputs], capture_output=True)
        self.assertEqual(run.returncode, status, run.stderr)
        self.url = picture.as_uri() + query
        self.browser.open(self.url)

    def fold(self, *options):
        return subprocess.run(["pfold", *options, *self.inputs], capture_output=True, check=True,
                              text=True).stdout

    def each(self, selector, expression):
        return self.browser.evaluate(
            f"Array.from(document.querySelectorAll({json.dumps(selector)}), (e) => {expression})")

    def text_of(self, selector):
        return "".join(self.each(selector, "e.textContent"))

    def place_of(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def click_on(self, selector):
        place = self.place_of(selector)
        self.browser.click(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)

    def boxes(self, name=None):
        found = self.browser.evaluate(BOXES)
        return [box for box in found if name is None or box["tip"].startswith(f"{name} (")]

    def tips(self):
        return [box["tip"] for box in self.boxes()]

    def click(self, name):
        box = self.boxes(name)[0]
        self.browser.click(box["x"] + box["width"] / 2, box["y"] + 8)

    def search(self, text):
        self.browser.press("F3")
        self.browser.type(text)
        return self.text_of("#matched")

    def facts(self):
        return dict(self.each("#facts dt", "[e.textContent, e.nextSibling.textContent]"))

    def rows(self):
        return self.each("#rows .row", "Array.from(e.children, (cell) => cell.textContent)")

    def assert_in_view(self, box):
        pane = self.place_of("#graph")
        self.assertTrue(pane["top"] <= box["y"] <= pane["bottom"] - 17, (box, pane))
