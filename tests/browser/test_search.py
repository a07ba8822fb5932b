"""What a search finds, and the share that it reports."""
from page import STACKS, PageTest, share

LONG = "std::map<" + "std::basic_string<char>, " * 9 + "int>::find(int const&)"
NAMES = f"""app;[truncated];parse 4
app;main;Task::operator();run 37
app;main;operator new 19
app;main;{LONG} 25
app;main;a.b 3
app;main;axb 5
app;main;v<int>::operator[];f(char*) 7
"""


def holding(text):
    return "Matched: " + share(NAMES, lambda names: any(text in name for name in names))


class SearchTest(PageTest):
    def test_text_that_a_name_holds_is_not_a_pattern_too(self):
        self.show(NAMES)
        for text in ("[truncated]", "operator()", "a.b", "operator[]", "f(char*"):
            self.assertEqual(self.search(text), holding(text), text)
        self.assertEqual(self.search("[unknown]"), "Matched: 0.00%")

    def test_other_text_is_a_pattern(self):
        self.show(NAMES)
        for text in ("^a.b$", "/a.b/"):
            self.assertEqual(self.search(text), "Matched: 8.00%")
            self.assertEqual(self.text_of("#hint"), "as a regular expression")

    def test_a_name_is_found_as_the_page_shows_it(self):
        self.show(NAMES)
        for width in (1280, 500):
            self.browser.resize(width, 800)
            self.browser.settle()
            shown = self.boxes(LONG)[0]["label"]
            self.assertIn("…", shown)
            self.assertEqual(self.search(shown), holding(LONG), shown)
        self.assertEqual(self.search("std::map<...>::fi…"), holding(LONG))

    def test_letter_case_counts_only_on_request(self):
        self.show(NAMES)
        self.assertEqual(self.search("TASK::"), holding("Task::"))
        self.click_on("#case")
        self.assertEqual(self.text_of("#matched"), "Matched: 0.00%")

    def test_a_bad_pattern_gets_a_hint(self):
        self.show(NAMES)
        self.assertEqual(self.search("(parse|run"), "Matched: 0.00%")
        self.assertIn("bad regular expression: unterminated group", self.text_of("#hint"))

    def test_matches_are_lit_and_each_stack_counts_once(self):
        self.show(STACKS)
        fills = {box["fill"] for box in self.boxes()}
        self.assertEqual(self.search("parse|alloc"), "Matched: 60.00%")
        lit = [box["tip"].split()[0] for box in self.boxes() if box["fill"] not in fills]
        self.assertCountEqual(lit, ["parse", "parse", "alloc", "alloc"])

    def test_a_match_among_the_callers_covers_a_zoomed_view(self):
        self.show(STACKS, query="?s=parse")
        self.click("scan")
        self.assertEqual(self.text_of("#matched"), "Matched: 50.00% (100.00% of this view)")
        self.click("main")
        self.assertEqual(self.text_of("#matched"), "Matched: 50.00% (83.33% of this view)")

    def test_frames_too_narrow_to_draw_are_found_and_revealed(self):
        self.show("".join(f"main;part{n % 100};leaf{n};{'needle' if n % 8 == 0 else 'hay'} 1\n"
                          for n in range(8000)))
        self.assertEqual(self.boxes("needle"), [])
        self.assertEqual(self.search("needle"), "Matched: 12.50%")
        self.browser.press("Enter")
        self.assertEqual(self.text_of("#hint"), "1 of 1,000")
        self.assertGreater(self.boxes("needle")[0]["width"], 10)
        self.click("part0")
        self.assertEqual(len(self.boxes("needle")), 40)
        self.assertEqual(self.boxes("leaf700")[0]["tip"], "leaf700 (1 units, 0.01%)")
