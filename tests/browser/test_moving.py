"""Zooming, history, scrolling, the keyboard and copying."""
from chromium import CONTROL
from page import STACKS, PageTest, sample

TOWER = ";".join(f"f{n}" for n in range(150)) + " 1\nwide 99999\nf0;side 400\n"


class ZoomTest(PageTest):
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
        self.click_on("#unzoom")
        self.assertCountEqual(self.boxes(), start)
        self.click("draw")
        self.search("alloc")
        self.browser.press("Escape")
        self.assertCountEqual(self.boxes(), start)

    def test_reset_from_the_top_of_a_tower_shows_the_graph(self):
        for options, far_end in ([], 0), (["--icicle"], 1e6):
            self.show(TOWER, options=options)
            self.click("f0")
            self.each("#graph", f"e.scrollTop = {far_end}")
            self.browser.settle()
            self.assert_in_view(self.boxes("f149")[0])
            self.click_on("#unzoom")
            self.assert_in_view(self.boxes("all")[0])

    def test_resizing_keeps_the_base_in_view(self):
        self.show(";".join(f"f{n}" for n in range(100)) + " 1\n")
        for width, height in (1280, 800), (1920, 1080), (500, 600), (1280, 400):
            self.browser.resize(width, height)
            self.browser.settle()
            root = self.boxes("all")[0]
            self.assert_in_view(root)
            self.assertAlmostEqual(root["width"], self.place_of("#graph")["width"], delta=50)


class HistoryTest(PageTest):
    def view(self):
        return self.tips(), self.each("#search", "e.value"), self.text_of("#matched")

    def test_back_and_forward_retrace_zoom_and_search(self):
        self.show(STACKS)
        views = [self.view()]
        self.click("parse")
        views.append(self.view())
        self.search("sc")
        self.browser.type("an")
        views.append(self.view())
        self.assertEqual(views[2][1:], (["scan"], "Matched: 20.00% (40.00% of this view)"))
        for step, expected in (-1, 1), (-1, 0), (2, 2):
            self.browser.travel(step)
            self.assertEqual(self.view(), views[expected])

    def test_reload_and_a_copied_link_give_the_view(self):
        self.show(STACKS + "app;main;parse;a&b #%+ 5\n")
        self.click("parse")
        self.search("a&b #%+")
        view = self.view()
        self.assertEqual(view[2], "Matched: 4.76% (9.09% of this view)")
        link = self.browser.evaluate("location.href")
        self.browser.reload()
        self.assertEqual(self.view(), view)
        self.browser.open("about:blank")
        self.browser.open(link)
        self.assertEqual(self.view(), view)

    def test_a_link_that_makes_no_sense_opens_the_whole_graph(self):
        lines = sample(["f"], time=0) + sample(["g"], time=10**9)
        self.show(lines, query="#zoom=9-x&time=x,&thread=1&function=__proto__&state=blocked")
        self.assertEqual(self.tips()[0], "all (2.0 ms, 100.00%)")
        self.url = self.url.split("#")[0]


class KeyboardTest(PageTest):
    def selected_after(self, *keys):
        self.browser.press(*keys)
        return self.text_of("#name"), self.facts()["Total"]

    def test_arrows_select_and_enter_zooms(self):
        self.show(STACKS)
        self.assertEqual(self.selected_after("ArrowUp")[0], "all")
        self.assertEqual(self.selected_after("ArrowUp", "ArrowUp"), ("main", "60 units, 60.00%"))
        self.assertEqual(self.selected_after("ArrowLeft")[0], "idle")
        self.assertEqual(self.selected_after("ArrowRight", "ArrowUp")[0], "parse")
        self.browser.press("Enter")
        self.assertEqual(self.boxes("draw"), [])
        self.browser.press("Backspace")
        self.assertEqual((len(self.boxes("draw")), self.boxes("idle")), (1, []))
        self.assertEqual(self.selected_after("ArrowDown")[0], "app")

    def test_keys_step_through_matches_from_the_widest(self):
        self.show(STACKS)
        self.browser.press("/")
        self.browser.type("alloc")
        self.assertEqual(self.selected_after("Enter"), ("alloc", "30 units, 30.00%"))
        self.assertEqual(self.selected_after("Enter"), ("alloc", "10 units, 10.00%"))
        self.each("#graph", "e.focus()")
        self.assertEqual(self.selected_after("n")[1], "30 units, 30.00%")
        self.assertEqual(self.selected_after("N")[1], "10 units, 10.00%")

    def test_the_selection_is_scrolled_into_view(self):
        self.show(";".join(f"f{n}" for n in range(60)) + " 1\n")
        self.assertEqual(self.selected_after(*["ArrowUp"] * 61)[0], "f59")
        self.assert_in_view(self.boxes("f59")[0])


class SelectionTest(PageTest):
    NAME = "ns::Box<" + "std::pair<long, char>, " * 27 + "int>::open(int const&)"

    def setUp(self):
        super().setUp()
        at = {"sym": self.NAME, "dso": "/lib/libbox.so", "file": "box.h"}
        self.show(sample(["main", {**at, "line": 7}]) * 3 + sample(["main"]) * 4 +
                  sample(["main", {**at, "line": 9}, "leaf"]))

    def test_a_selected_frame_keeps_its_whole_name_and_facts_on_screen(self):
        self.assertGreater(len(self.NAME), 650)
        self.click(self.NAME)
        self.browser.hover(5, 5)
        self.assertEqual(self.text_of("#name"), self.NAME)
        self.assertEqual(self.facts(), {"Total": "4.0 ms, 50.00%", "Self": "3.0 ms, 37.50%",
                                        "Object": "libbox.so",
                                        "Line": "box.h:7 (75%)\nbox.h:9 (25%)"})
        for width in (1280, 500):
            self.browser.resize(width, 800)
            self.browser.settle()
            name, card = self.place_of("#name"), self.place_of("#selected .text")
            self.assertLessEqual(name["right"], width)
            self.assertLessEqual(name["bottom"], min(card["bottom"], 800))

    def test_the_name_is_copied_by_button_key_or_selection(self):
        self.click("main")
        self.click_on("#copy")
        self.assertEqual(self.browser.clipboard(), "main")
        self.click(self.NAME)
        self.browser.press("c")
        self.assertEqual(self.browser.clipboard(), self.NAME)
        self.click("leaf")
        self.browser.press("c", modifiers=CONTROL, commands=["copy"])
        self.assertEqual(self.browser.clipboard(), "leaf")
        self.click(self.NAME)
        name = self.place_of("#name")
        self.browser.drag(name["x"], name["x"] + 46, name["y"] + 8)
        self.assertEqual(self.browser.evaluate("String(getSelection())"), "ns::Box")
