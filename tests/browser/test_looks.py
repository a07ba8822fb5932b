"""What the page shows when it opens, with and without its script, at any width."""
from page import STACKS, PageTest, sample
from test_time import two_phases, with_waits

PARTS = "#title, #subtitle, #legend, #controls, .note, #timeline, #toolbar, #graph, #functions"


class LooksTest(PageTest):
    def test_the_page_says_what_it_is_and_how_to_read_it(self):
        self.show('{"type":"feature","name":"command","value":"app"}\n' + sample(["f"]) + "{\n",
                  status=3)
        self.assertEqual(self.browser.evaluate("document.title"), "Flame graph of app")
        self.assertRegex(self.text_of("#details"), "as wide as its share.*not time")
        self.assertEqual(self.text_of(".alarm"), "Incomplete: the input was damaged in 1 place")

    def test_pointing_at_a_box_describes_it(self):
        self.show(STACKS, options=["--unit", "ms", "--icicle"])
        box = self.boxes("draw")[0]
        self.browser.hover(box["x"] + 5, box["y"] + 5)
        self.assertEqual(self.text_of("#details"), "draw (10 ms, 10.00%)")

    def test_nothing_overlaps_or_scrolls_sideways_at_any_width(self):
        self.show(two_phases() + sample(["cut"], time=6 * 10**9, truncated=True),
                  options=["--title", "A long title, " * 5], query="?s=load&time=0.2,1&thread=11")
        for width in 360, 500, 719, 799, 1280, 1920:
            self.browser.resize(width, 900)
            self.browser.settle()
            places = self.each(PARTS, "({...e.getBoundingClientRect().toJSON(), id: e.id})")
            for at, a in enumerate(places):
                self.assertLessEqual(a["right"], width, a)
                for b in places[:at]:
                    self.assertTrue(a["left"] >= b["right"] or a["right"] <= b["left"] or
                                    a["top"] >= b["bottom"] or a["bottom"] <= b["top"], (a, b))
            self.assertEqual(
                set(self.each(f":root, #page, {PARTS}", "e.scrollWidth - e.clientWidth")), {0})

    def test_script_draws_what_the_picture_shows(self):
        names = ["std::map<int, std::pair<a, b> >::find(int)", "日本語の関数の名前", "sys_[k]", "x" * 300]
        before = "".join(f"main;f{n};{names[n % 4]} {n * n}.5\n" for n in range(1, 12))
        after = "".join(f"main;f{n};{names[n % 4]} {n * 100}\n" for n in range(2, 14) if n != 9)
        cases = [([before], []), ([before, after], ["--diff"]), ([with_waits()], []),
                 ([before, after], ["--diff", "--absolute"])]
        for event in "cpu-clock", "cycles", "alloc_space":
            lines = (sample([f"f{n}", "g"][:n % 3], event=event, period=125 * 10**n // 100 + 1)
                     for n in range(8))
            cases.append((["".join(lines) + sample(["tie"], event=event, period=1_250_000)], []))
        for inputs, options in cases:
            self.browser.call("Emulation.setScriptExecutionDisabled", value=True)
            self.show(*inputs, options=options)
            still = self.boxes()
            self.browser.call("Emulation.setScriptExecutionDisabled", value=False)
            self.browser.open(self.url)
            self.each("#graph", "(e.style = 'width: 1200px; scrollbar-width: none', 0)")
            self.browser.settle()
            live = self.boxes()
            for expected, drawn in zip(still, live, strict=True):
                for key in "tip", "fill", "label", "bars":
                    self.assertEqual(drawn[key], expected[key])
                for key in "x", "width":
                    self.assertAlmostEqual(drawn[key], expected[key], delta=0.05)
                self.assertAlmostEqual(drawn["y"] - live[0]["y"], expected["y"] - still[0]["y"], 2)
                self.assertLessEqual(drawn["overflow"], 0)

    def test_odd_names_stay_text(self):
        name = "</script><script>alert(1)</script>]]><img src=x onerror=alert(2)>&lt'\""
        frame = {"sym": name, "dso": "/a\t<img>", "file": name, "line": 1}
        self.show(sample([frame, "\x01\t\n"], comm=name + "!", time=0) +
                  sample(["f"], time=10**9, tid=1))
        self.assertEqual(len(self.boxes("\\x01\\x09\\x0a")), 1)
        self.click(name)
        self.assertEqual(self.text_of("#name"), name)
        self.assertEqual(self.facts()["Line"], f"{name}:1")
        self.assertEqual(self.each(".lane[data-thread='7'] span", "e.textContent"), [name + "!"])
        self.assertEqual(self.each("img", "1"), [])
