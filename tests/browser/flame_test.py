"""pflame's pictures in a real browser, used with the mouse and the keyboard."""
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
  return {tip: g.children[0].textContent, fill: g.children[1].getAttribute("fill"),
          label: g.children[2]?.textContent ?? "", x, y, width,
          overflow: (g.children[2]?.getBoundingClientRect().right ?? 0) - x - width};
})"""


class FlameTest(unittest.TestCase):
    browser: Chromium

    @classmethod
    def setUpClass(cls):
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.browser.resize(1200, 800)

    def tearDown(self):
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        requests = self.browser.seen("Network.requestWillBeSent")
        self.assertEqual([request["request"]["url"] for request in requests], [self.url])

    def show(self, *inputs, options=(), query=""):
        paths = [self.folder / f"{number}.folded" for number in range(len(inputs))]
        for path, text in zip(paths, inputs):
            path.write_bytes(text.encode(errors="surrogateescape"))
        picture = self.folder / "flame.svg"
        subprocess.run(["pflame", "-o", picture, *options, *paths], check=True)
        self.url = picture.as_uri() + query
        self.browser.open(self.url)

    def boxes(self, name=None):
        found = self.browser.evaluate(BOXES)
        return [box for box in found if name is None or box["tip"].startswith(f"{name} (")]

    def click(self, name):
        box = self.boxes(name)[0]
        self.browser.click(box["x"] + box["width"] / 2, box["y"] + 8)

    def search(self, text):
        self.browser.press("/")
        self.browser.type(text)
        return self.text_of("matched")

    def text_of(self, name):
        return self.browser.evaluate(f"document.getElementById({json.dumps(name)}).textContent")

    def test_click_zooms_and_a_caller_zooms_out(self):
        self.show(STACKS)
        start = self.boxes()
        whole = self.boxes("all")[0]["width"]
        self.click("parse")
        self.assertAlmostEqual(self.boxes("parse")[0]["width"], whole, delta=1)
        self.assertAlmostEqual(self.boxes("scan")[0]["width"], whole * 0.4, delta=1)
        self.assertEqual(self.boxes("idle"), [])
        self.click("all")
        self.assertCountEqual(self.boxes(), start)

    def test_reset_button_and_escape_start_over(self):
        self.show(STACKS)
        start = self.boxes()
        self.click("draw")
        button = self.browser.evaluate(
            "document.getElementById('unzoom').getBoundingClientRect().toJSON()")
        self.browser.click(button["x"] + 9, button["y"] + 9)
        self.assertCountEqual(self.boxes(), start)
        self.click("draw")
        self.search("alloc")
        self.browser.press("Escape")
        self.assertCountEqual(self.boxes(), start)

    def test_search_highlights_and_counts_each_stack_once(self):
        self.show(STACKS)
        fills = {box["fill"] for box in self.boxes()}
        self.assertEqual(self.search("parse|alloc"), "Matched: 60.00%")
        lit = [box["tip"].split()[0] for box in self.boxes() if box["fill"] not in fills]
        self.assertCountEqual(lit, ["parse", "parse", "alloc", "alloc"])
        self.click("main")
        self.assertEqual(self.text_of("matched"), "Matched: 60.00% (100.00% of this view)")

    def test_search_takes_plain_text_and_a_link(self):
        self.show("f(char*) 1\ng 3\n", query="?s=%5Eg")
        self.assertEqual(self.text_of("matched"), "Matched: 75.00%")
        self.assertEqual(self.search("f(char*"), "Matched: 25.00%")

    def test_pointing_at_a_box_describes_it(self):
        self.show(STACKS, options=["--unit", "ms", "--icicle"])
        box = self.boxes("draw")[0]
        self.browser.hover(box["x"] + 5, box["y"] + 5)
        self.assertEqual(self.text_of("details"), "draw (10 ms, 10.00%)")

    def test_frames_too_narrow_to_draw_are_found_and_revealed(self):
        self.show("".join(f"main;part{n % 100};leaf{n};{'needle' if n % 8 == 0 else 'hay'} 1\n"
                          for n in range(100_000)))
        self.assertEqual(self.boxes("needle"), [])
        self.assertEqual(self.search("needle"), "Matched: 12.50%")
        self.click("part0")
        self.assertEqual(len(self.boxes("needle")), 500)
        self.assertEqual(self.boxes("leaf700")[0]["tip"], "leaf700 (1 units, 0.00%)")

    def test_script_draws_what_the_picture_shows(self):
        names = ["std::map<int, std::pair<a, b> >::find(int)", "日本語の関数の名前", "sys_[k]", "x" * 300]
        before = "".join(f"main;f{n};{names[n % 4]} {n * n}.5\n" for n in range(1, 12))
        after = "".join(f"main;f{n};{names[n % 4]} {n * 1000}\n" for n in range(2, 14) if n != 9)
        for inputs, options in ([before], []), ([before, after], ["--diff"]):
            self.browser.call("Emulation.setScriptExecutionDisabled", value=True)
            self.show(*inputs, options=options)
            still = self.boxes()
            self.browser.call("Emulation.setScriptExecutionDisabled", value=False)
            self.browser.open(self.url)
            self.browser.evaluate(
                "frames.replaceChildren(); view.shown.clear(); pictured.clear(); draw()")
            for expected, drawn in zip(still, self.boxes(), strict=True):
                for key in ("tip", "fill", "label", "y"):
                    self.assertEqual(drawn[key], expected[key])
                for key in ("x", "width"):
                    self.assertAlmostEqual(drawn[key], expected[key], delta=0.05)
                self.assertLessEqual(drawn["overflow"], 0)

    def test_odd_names_stay_text(self):
        name = "</script><script>alert(1)</script>]]><img src=x onerror=alert(2)>&lt"
        self.show(f"big 100000\nsmall 300\nsmall;{name};\x01\udcff 1\n")
        self.click("small")
        self.assertEqual(len(self.boxes(name)), 1)
        self.assertEqual(len(self.boxes("\\x01\\xff")), 1)

    def test_picture_follows_the_window_and_opens_at_its_root(self):
        self.show(";".join(f"f{n}" for n in range(100)) + " 1\n")
        self.assertTrue(0 < self.boxes("all")[0]["y"] < 800)
        self.browser.resize(1600, 800)
        self.browser.settle()
        self.assertGreater(self.boxes("all")[0]["width"], 1500)


if __name__ == "__main__":
    unittest.main()
