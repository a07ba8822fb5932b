"""The list of functions, their callers and callees, and comparisons."""
import random

from page import STACKS, PageTest, sample, share


class FunctionsTest(PageTest):
    def test_the_list_has_each_function_with_its_self_and_total(self):
        chance = random.Random(2)
        folded = "".join(";".join(chance.choices("abcdefg", k=chance.randrange(1, 9))) +
                         f" {chance.randrange(1, 999)}\n" for _ in range(200))
        expected = [[share(folded, lambda stack: stack[-1] == name),
                     share(folded, lambda stack: name in stack), name] for name in "abcdefg"]
        for options in [], ["--reverse"]:
            self.show(folded, options=options)
            self.assertEqual(self.rows(), sorted(expected, key=lambda row: -float(row[0][:-1])))
        self.click_on(".heads button:nth-child(2)")
        self.assertEqual(self.rows(), sorted(expected, key=lambda row: -float(row[1][:-1])))

    def test_a_row_leads_to_callers_and_callees_from_the_whole_profile(self):
        self.show(STACKS + "app;idle;alloc;mmap 25\napp;main;draw;alloc;mmap 75\n")
        self.click("draw")
        self.click_on("#rows .row[title=alloc]")
        root = self.boxes("alloc")[0]
        self.assertEqual(root["tip"], "alloc (140 units, 70.00%)")
        beside = [[box["tip"] for box in self.boxes() if box["y"] == root["y"] + 18 * rows]
                  for rows in (-1, 1)]
        self.assertEqual(beside, [
            ["mmap (100 units, 50.00%)"],
            ["draw (85 units, 42.50%)", "idle (25 units, 12.50%)", "parse (30 units, 15.00%)"]])
        self.assertEqual(self.facts()["Self"], "40 units, 20.00%")
        self.browser.travel(-1)
        self.assertEqual(self.boxes("parse"), [])

    def test_recursion_counts_once_among_callers_and_callees(self):
        self.show(STACKS)
        self.click_on("#rows .row[title=parse]")
        self.assertEqual([box["tip"] for box in self.boxes("parse")],
                         ["parse (50 units, 50.00%)"] + ["parse (20 units, 20.00%)"] * 2)

    def test_a_thread_is_not_the_function_that_it_is_named_for(self):
        self.show(sample(["start", "worker"], comm="worker") + sample(["start"], comm="worker"))
        self.assertIn(["50.00%", "50.00%", "worker"], self.rows())

    def test_a_function_is_one_whether_or_not_it_was_inlined(self):
        self.show("main;a;hash_[i] 30\nmain;b;hash 10\nmain 60\n", options=["--reverse"])
        self.assertEqual([box["tip"] for box in self.boxes("hash")], ["hash (40 units, 40.00%)"])
        self.assertIn(["40.00%", "40.00%", "hash"], self.rows())


class ComparisonTest(PageTest):
    def redness(self, name):
        red, _, blue = bytes.fromhex(self.boxes(name)[0]["fill"][1:])
        return red - blue

    def test_a_function_that_fell_shows_both_weights_and_is_blue_by_weight(self):
        inputs = "main;fell 1000\nmain;rest 3000\n", "main;fell 800\nmain;rest 200\n"
        self.show(*inputs, options=["--diff"])
        self.assertEqual(self.boxes("fell")[0]["tip"],
                         "fell (800 units, 80.00%; was 1,000 units, 25.00%; +55.00 points)")
        self.assertGreater(self.redness("fell"), 0)
        self.assertIn("The whole shrank by 75%", self.text_of(".note"))
        self.click_on("#compare")
        by_weight = self.boxes()
        self.show(*inputs, options=["--diff", "--absolute"])
        self.assertEqual(self.boxes(), by_weight)
        self.assertLess(self.redness("fell"), 0)
        self.assertEqual([row[2:] for row in self.rows()[:2]],
                         [["-2,800", "rest"], ["-200", "fell"]])

    def test_a_change_that_chance_explains_is_told_from_a_real_one(self):
        self.show("a 1000\nb 1000\nc 500\n", "a 1010\nb 1290\nc 200\n", options=["--diff"])
        styles = dict(self.each("#rows .row", "[e.title, e.children[2].className]"))
        self.assertEqual(styles, {"a": "noise", "b": "grew", "c": "shrank"})

    def test_inputs_that_share_nothing_say_so(self):
        self.show("a;b 5\n", "c;d 5\n", options=["--diff"])
        self.assertIn("share almost nothing", self.text_of(".note.alarm"))
