"""The time axis, whose sums must be pfold's, and the states of wall time."""
import random

from chromium import SHIFT
from page import PageTest, sample, share, weights_in

START = 5_000_000_123
MS = 1_000_000


def two_phases(threads=3):
    """Threads load for a second, then solve for one."""
    chance = random.Random(1)
    return "".join(
        sample(["main", "load" if at < 500 else "solve", f"step{chance.randrange(4)}"],
               time=START + 2 * at * MS, tid=(tid := 10 + at % 50 % threads), comm=f"pool{tid}",
               period=chance.randrange(MS, 2 * MS))
        for at in range(1000))


def with_waits():
    """Waits overlap many buckets, and come later than what followed them."""
    def wait(state, name, start, length, tid):
        return sample(["main", name], event="off-cpu", state=state, time=START + start,
                      period=length, tid=tid)
    return ('{"type":"attr","event":"off-cpu"}\n' +
            "".join(sample(["main", "work"], time=START + (500 + at) * MS) for at in range(500)) +
            wait("blocked", "lock", 777, 500 * MS - 777, 7) +
            wait("runnable", "work", 1000 * MS, 250 * MS, 7) +
            wait("blocked", "poll", -3 * MS, 1753 * MS, 8))


class TimeTest(PageTest):
    def drag(self, start, stop, thread=""):
        plot = self.place_of(f".lane[data-thread='{thread}'] .plot")
        self.browser.drag(*(plot["x"] + plot["width"] * at for at in (start, stop)), plot["y"] + 5)

    def assert_agrees_with_pfold(self, *names):
        folded = self.fold(*self.text_of("#options").split())
        self.assertNotEqual(folded, self.fold())
        for name in names:
            self.assertIn(f", {share(folded, lambda stack: name in stack)}",
                          self.boxes(name)[0]["tip"])
        # pfold's spans end a nanosecond early, which a wait in them loses.
        self.assertAlmostEqual(self.browser.evaluate("page.scene.weights.total.after"),
                               sum(weight for _, weight in weights_in(folded)), delta=2)

    def test_a_drag_shows_just_that_span(self):
        self.show(two_phases(), options=["--no-comm"])
        self.drag(0.1, 0.4)
        self.assertEqual(self.boxes("solve"), [])
        self.assert_agrees_with_pfold("load", "step0", "step3")
        self.drag(0.8, 0.35)
        self.assert_agrees_with_pfold("load", "solve")
        self.browser.travel(-1)
        self.assertEqual(self.boxes("solve"), [])
        self.click_on("#span")
        self.assertIn(share(self.fold(), lambda stack: "load" in stack),
                      self.boxes("load")[0]["tip"])

    def test_a_thread_is_picked_alone_or_with_a_span(self):
        self.show(two_phases())
        self.click_on(".lane[data-thread='11'] button")
        self.assertEqual(self.text_of("#options"), "--tid 11")
        self.assert_agrees_with_pfold("pool11", "load")
        self.drag(0.3, 0.6, thread=11)
        self.browser.reload()
        self.assertRegex(self.text_of("#options"), r"^--time \+0\.\d+,\+1\.\d+ --tid 11$")
        self.assert_agrees_with_pfold("pool11", "load", "solve")

    def test_a_link_to_a_moment_shows_its_bucket(self):
        self.show(two_phases(), options=["--no-comm"], query="?time=1.5,1.5001")
        self.assertEqual(self.boxes("load"), [])
        self.assert_agrees_with_pfold("solve")

    def test_threads_past_the_limit_share_a_lane(self):
        self.show(two_phases(threads=50), options=["--no-comm"])
        lanes = self.each(".lane[data-thread]", "e.dataset.thread")
        self.assertEqual((len(lanes), lanes[-1]), (34, "others"))
        self.click_on("#more-threads")
        self.each(".lane[data-thread=others] button", "e.click()")
        rest = share(self.fold(), lambda stack: stack[0].removeprefix("pool") not in lanes)
        self.assertIn(f"{rest} of the profile", self.text_of("#chosen"))

    def test_a_search_lights_up_when_its_matches_ran(self):
        self.show(two_phases())
        plot = self.place_of(".plot")
        for name, expected in ("load", [True, False]), ("solve", [False, True]):
            self.search(name)
            lit = [self.browser.evaluate(
                f"document.elementFromPoint({plot['x'] + plot['width'] * at}, {plot['bottom'] - 3})"
                ".matches('.lit')") for at in (0.45, 0.55)]
            self.assertEqual(lit, expected)

    def test_keys_move_and_stretch_the_span(self):
        self.show(two_phases(), options=["--no-comm"])
        self.browser.press("t", "ArrowRight", "ArrowRight")
        short = self.text_of("#options")
        self.browser.press("ArrowRight", modifiers=SHIFT)
        self.assertEqual(self.text_of("#options").split(",")[0], short.split(",")[0])
        self.assertNotEqual(self.text_of("#options"), short)
        self.assert_agrees_with_pfold("step1")

    def test_a_span_takes_its_part_of_each_wait(self):
        self.show(with_waits(), options=["--no-comm"])
        self.drag(0.2, 0.65)
        self.assert_agrees_with_pfold("lock", "poll", "work", "[runnable]")

    def test_states_are_told_apart_in_seconds_and_can_be_chosen(self):
        self.show(with_waits())
        self.assertEqual(self.tips()[0],
                         "all (3.0 s, 100.00%; 500 ms running, 2.3 s blocked, 250 ms runnable)")
        for name, channel in ("work", 0), ("[runnable]", 1), ("poll", 2):
            colour = list(bytes.fromhex(self.boxes(name)[0]["fill"][1:]))
            self.assertEqual(colour.index(max(colour)), channel, name)
        self.click_on("#legend button:nth-child(2)")
        self.assertEqual(self.tips()[0], "all (2.3 s, 100.00%)")
        self.assertEqual(self.boxes("work"), [])
