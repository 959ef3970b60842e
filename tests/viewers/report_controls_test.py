"""Uses the report page's boxes, lists and links as a reader would, on replays made for each.

Usage: report_controls_test.py PROGRAM CORPUS chromium|firefox [TEST...]
"""

import base64
import json
import random
import re

from report_case import PageTest, json_lines, main, page


class ControlsTest(PageTest):
    def write_replay(self, name, ticks, records, rate=35):
        header = {"model": "any", "ticks": ticks, "commandSchema": "json", "stateSchema": "json",
                  "tickRate": [rate, 1]}
        self.write(name, json_lines([{"replay": header}, *records]))

    def write_states(self, name, states):
        """`states` has the JSON text of each tick that has a keyframe."""
        records = []
        for tick, text in states.items():
            records += [{"tick": tick, "hash": f"{sum(text.encode()):08x}"},
                        {"tick": tick, "keyframe": base64.b64encode(text.encode()).decode()}]
        self.write_replay(name, max(states) + 1, records)

    def compare(self, a, b, fragment=""):
        self.write_states("a.jsonl", a)
        self.write_states("b.jsonl", b)
        self.report("a.jsonl", "b.jsonl", fragment=fragment)


def command(tick, content, source="p1"):
    return {"tick": tick, "source": source, "command": content}


def said(tick, text, source="p1"):
    return command(tick, {"type": "chat", "text": text}, source)


class Searching(ControlsTest):
    def test_a_name_and_a_value_are_a_pair_among_commands(self):
        self.write_replay("a.jsonl", 200, [
            command(100, {"weapon": 3, "turn": 1, "fire": False, "ammo": "shell"}, "p1"),
            command(101, {"weapon": 1, "turn": 3, "fire": True, "ammo": "cell"}, "p3"),
            command(102, {"weapon": 30, "turn": -3, "fire": False, "note": "shell",
                          "ammo": "none"}, "p3"),
            command(103, {"units": [7, 3], "at": {"x": 2.5, "y": 4}}, "p2")])
        self.report("a.jsonl")
        for query, ticks in {
                "weapon 3": [100], "Weapon: 3": [100], "weapon=30": [102], "turn -3": [102],
                "fire true": [101], "fire false": [100, 102], "fire": [101], "fire p3": [101],
                "p3 weapon 1": [101], "ammo shell": [100], "shell": [100, 102], "3": [100, 101, 103],
                "units 3": [103], "units [7, 3], at (x 2.5, y 4)": [103], "x 4": [],
                "tick 102": [102], "0:02.89": [101], "weapon turn": [100, 101, 102]}.items():
            with self.subTest(query):
                page.evaluate(f"location.hash = new URLSearchParams({{text: {json.dumps(query)}}})")
                page.wait_for(f"document.querySelector('#search').value === {json.dumps(query)}")
                self.assertEqual([int(row[0]) for row in page.cells("#list .row")], ticks)

    def test_the_state_and_the_finding_match_by_the_same_rule(self):
        def state(healths):
            return json.dumps({"units": [{"id": number, "health": health}
                                         for number, health in enumerate(healths, 1)]})
        self.compare({0: state([3, 30, 7, 13, 8, 9])}, {0: state([4, 31, 5, 14, 10, 3])})
        for query, ids in (("health 3", [1, 6]), ("id 3 health", [3]), ("units[id=2].health 31", [2])):
            with self.subTest(query):
                expected = [f"units[id={number}].health" for number in ids]
                page.fill("#field", query)
                self.assertEqual(list(page.fields()), expected)
                page.fill(".fields input", query)
                self.assertEqual([row[0] for row in page.cells(".fields tbody tr")], expected)


class Times(ControlsTest):
    def assert_times_lead_back(self, file, ticks):
        self.report(file)
        times = page.each(".said .time", "it.textContent")
        self.assertEqual(len(times), len(ticks))
        for time, tick in zip(times, ticks):
            page.go_to(time)
            self.assertEqual(page.tick(), tick)
            listed = self.lines("inspect", file, "--commands", "--from", time, "--to", time)
            self.assertEqual([each["tick"] for each in listed], [tick])
        return times

    def test_a_printed_time_leads_back_at_any_rate(self):
        ticks = [1, 2, 35, 101, 4097]
        for rate in (35, 240):
            self.write_replay("a.jsonl", 5000, [
                record for tick in ticks
                for record in (said(tick, "hi"), {"tick": tick, "marker": "here"})], rate)
            times = self.assert_times_lead_back("a.jsonl", ticks)
            self.assertEqual(re.findall(r"(\S+)  tick \d+: here", self.replay("inspect", "a.jsonl")),
                             times)
        moment = page.shown("#moment")
        page.go_to(0)
        page.go_to(moment)
        self.assertEqual(page.shown("#moment"), moment)

    def test_a_printed_time_leads_back_where_ticks_vary(self):
        rng = random.Random(1)
        ticks = [7, 5001, 14_998]
        lengths = [{"tick": tick, "microseconds": 1000 * rng.randrange(20, 40)}
                   for tick in range(15_000)]
        records = sorted(lengths + [said(tick, "hi") for tick in ticks], key=lambda it: it["tick"])
        self.write_replay("a.jsonl", 15_000, records)
        self.assert_times_lead_back("a.jsonl", ticks)

    def test_a_line_in_a_tick_that_takes_no_time_gives_its_tick(self):
        self.write_replay("a.jsonl", 3, [
            {"tick": 0, "microseconds": 100_000}, {"tick": 1, "microseconds": 0}, said(1, "hi"),
            {"tick": 2, "microseconds": 100_000}])
        self.report("a.jsonl")
        self.assertEqual(page.shown(".said"), "tick 1 p1: hi")


class Comparing(ControlsTest):
    def test_odd_keys_and_real_nulls_are_told_apart(self):
        self.compare({0: '{"a.b":1,"a":{"b":2},"target":null,"gone":null}'},
                     {0: '{"a.b":3,"a":{"b":4},"target":5,"new":null}'})
        rows = [['["a.b"]', "1", "3"], ["a.b", "2", "4"], ["target", "null", "5"],
                ["gone", "null", "(none)"], ["new", "(none)", "null"]]
        self.assertEqual(page.cells(".fields tbody tr"), rows)
        self.assertEqual(page.all_fields("Differing"), {path: both for path, *both in rows})
        for position, (path, value, _) in enumerate(rows[:2], 1):
            page.click(f".fields tbody tr:nth-child({position}) button")
            self.assertEqual(page.shown("#plotted"), path)
            self.assertIn(f"A{value} at tick 0", page.shown("#plot-values"))

    def test_the_tree_counts_as_the_finding_does(self):
        self.compare({0: '{"u":[{"id":1},{"id":2}],"kind":[1,2,3],"old":{"x":1,"y":2},"n":12}'},
                     {0: '{"u":[{"id":2},{"id":1}],"kind":{"a":1,"b":2},"n":12.0}'})
        paths = [field["path"] for field in self.answer("diff", "a.jsonl", "b.jsonl")["fields"]]
        self.assertEqual(list(page.all_fields("Differing")), paths)
        self.assertEqual(page.shown("#fields-found"), f"{len(paths)} fields")

    def test_says_where_the_sides_can_be_compared(self):
        self.compare({0: '{"n":0}', 10: '{"n":1}', 20: '{"n":2}'},
                     {0: '{"n":0}', 10: '{"n":5}', 25: '{"n":6}'}, "#tick=5&show=differing")
        self.assertEqual(page.shown("#fields-found"), "0 fields at tick 0")
        page.click("#common-tick")
        self.assertEqual([page.tick(), page.shown("#fields-found")], [10, "1 field"])
        page.go_to(22)
        self.assertEqual(page.shown("#fields-found"), "The sides cannot be compared at this tick")
        self.assertIn("Compare them at tick 10", page.shown("#common-tick"))
        self.write_replay("none.jsonl", 21, [{"tick": 10, "hash": "00000001"}])
        self.report("a.jsonl", "none.jsonl", fragment="#show=differing")
        self.assertEqual(page.shown("#fields-found"), "The sides cannot be compared at any tick")

    def test_opens_on_the_side_that_has_a_shifted_command(self):
        for name, first in (("a.jsonl", 12), ("b.jsonl", 10)):
            self.write_replay(name, 99, [command(first + 9 * n, {"n": n}) for n in range(8)])
        self.report("a.jsonl", "b.jsonl")
        self.assertEqual(page.cells("#list .row.now")[0][0], "10")
        page.choose("#side", "A:")
        self.assertEqual(page.shown("#other-side"), "B has 1 command at this tick")
        page.click("#other-side")
        self.assertIn("n 0", page.shown("#detail"))

    def test_a_long_table_keeps_its_headings_and_is_one_stop_for_the_tab_key(self):
        self.compare({0: json.dumps([0] * 165)}, {0: json.dumps([1] * 165)})
        page.click(".fields .bar button")
        for _ in range(5):
            if page.focused() != "play":
                page.press("Tab")
        self.assertEqual(page.focused(), "play")
        page.click(".fields tbody button")
        page.evaluate("document.querySelector('.fields tbody button').focus()")
        page.press("End", "ArrowUp", "Enter")
        self.assertEqual(page.shown("#plotted"), "[163]")
        for width in (1280, 390):
            page.resize(width, 800)
            tops = page.each(".fields .rows, .fields thead", "Math.round(it.getBoundingClientRect().top)")
            self.assertEqual(tops[0], tops[1])

    def test_a_failed_verify_counts_rejections_then_and_now(self):
        self.replay("record", "-o", "a.rply", "--ai", 2, "--ticks", 900)
        lines = self.replay("convert", "a.rply", "-o", "-", "--format", "jsonl").splitlines(True)
        spoilt = [n for n, line in enumerate(lines) if '"source":"ai2"' in line and '"command"' in line]
        for number in spoilt:
            lines[number] = json_lines(
                [json.loads(lines[number]) | {"command": {"cancel": {"order": 60_000}}}])
        self.write("spoilt.jsonl", "".join(lines))
        self.report("spoilt.jsonl")
        self.assertEqual(page.cells("#totals-head")[0][3:], ["Rejected when recorded", "Rejected now"])
        rows = {row[0].strip(): row[3:] for row in page.cells("#totals tr")}
        recorded = {each["name"]: each["rejected"] for each in self.answer("inspect", "a.rply")["sources"]}
        self.assertEqual(rows["ai2"], [str(recorded["ai2"]), str(len(spoilt))])
        self.report("a.rply")
        self.assertNotIn("now", page.shown("#totals-head"))

    def test_copy_gives_a_sign(self):
        self.compare({0: "[1]"}, {0: "[2]"})
        page.click("#copy")
        page.wait_for("/Copied|Selected/.test(document.querySelector('#copy').textContent)")
        self.assertEqual(page.evaluate("String(getSelection())"), "replay diff a.jsonl b.jsonl")


class Numbers(ControlsTest):
    def test_a_plot_of_large_integers_is_exact(self):
        big = 2**64 - 1
        self.write_states("a.jsonl", {tick: f'{{"bare":{big - step},"quoted":"{big - step}","n":7}}'
                                      for tick, step in enumerate((1, 0, 2))})
        for path in ("bare", "quoted"):
            self.report("a.jsonl", fragment=f"#plot={path}")
            self.assertEqual(page.shown("#plot-values"),
                             f"{big - 1} at tick 0; least {big - 2}, most {big}")


class Lists(ControlsTest):
    def scroll_until(self, selector, text, pixels):
        for _ in range(60):
            if text in page.shown(selector):
                return
            page.wheel(selector, pixels)
        self.fail(f"scrolling {selector} does not reach {text}")

    def test_scrolling_reaches_every_line_and_every_command(self):
        self.write_replay("a.jsonl", 700, [said(tick, f"line {tick}.") for tick in range(623)])
        self.report("a.jsonl", fragment="#tick=500")
        self.assertEqual(len(page.each(".said", "1")), 623)
        self.scroll_until("#list", "line 622.", 3000)
        self.scroll_until("#list", "line 380.", -3000)
        self.assertEqual(page.tick(), 500)
        page.click(".said:last-child")
        self.assertEqual(page.tick(), 622)

    def test_a_greyed_button_does_nothing(self):
        self.write_replay("a.jsonl", 99, [command(tick, tick) for tick in (10, 20, 30)])
        self.report("a.jsonl", fragment="#tick=25")
        for button in ("#earlier", "#later"):
            self.assertEqual(page.each(button, "it.ariaDisabled"), ["true"])
            page.click(button)
            self.assertEqual(page.tick(), 25)

    def test_a_click_counts_although_playing_replaces_its_row(self):
        self.write_states("a.jsonl", {tick: f'{{"unit":{{"x":{tick}}}}}' for tick in range(2000)})
        self.report("a.jsonl")
        page.click("#play")
        page.evaluate("""addEventListener("pointerdown", (event) => (window.pressed = event.target))""")
        page.click("#tree", down=0.03, held_until="window.pressed?.isConnected === false")
        page.click("#play")
        self.assertIn("unit.x", page.fields())

    def test_a_link_keeps_the_zoom(self):
        self.write_replay("a.jsonl", 1000, [command(10, 1)])
        self.report("a.jsonl", fragment="#tick=700")
        page.click("#zoom-in")
        page.click("#zoom-in")
        span = page.shown("#span").split(".")[0]
        page.wait_for(f"location.hash.endsWith('&to={span.split()[-1]}')")
        page.load(self.folder / "page.html", page.evaluate("location.hash"))
        self.assertEqual([page.shown("#span").split(".")[0], page.tick()], [span, 700])


class Pictures(ControlsTest):
    GAME = """import libreplay
class Game:
    name = "game"
    def start(self, seed, config):
        self.age = 0
    def step(self, commands):
        self.age += 1
    def state(self):
        return {"age": self.age}
    def draw_picture(self):
        return {"width": 40, "height": 20, "shapes": [
            {"shape": "circle", "x": 16, "y": 6, "width": 8, "height": 8, "label": f"ball {self.age}"},
            {"shape": "circle", "x": 1234567, "y": 2, "label": "pawn"},
            {"shape": "line", "x": 0.1, "y": 1, "width": 0.2, "height": -1, "label": "rope"}]}
libreplay.serve(Game())
"""

    def test_a_shape_has_its_place_and_a_label_that_follows_the_cursor(self):
        self.write("game.py", self.GAME)
        model = ["--model", "exec:python3 -B game.py"]
        self.replay("record", "-o", "a.rply", "--ticks", 9, *model)
        self.report("a.rply", *model)
        page.click("#figures summary")
        page.wait_for_text("#figures ul", "ball")
        self.assertEqual(page.each("#figures li", "it.textContent"), [
            "ball 1, centre at 20, 10 (corner at 16, 6; 8 by 8)", "pawn, at 1234567, 2",
            "rope, from 0.1, 1 to 0.3, 0"])
        page.click("#forward")
        page.hover("#figures canvas")
        self.assertEqual(page.shown(".pointed"), "ball 2")
        page.press("Enter")
        self.assertEqual(page.shown(".pointed"), "ball 3")
        page.hover("#forward")
        self.assertEqual(page.shown(".pointed"), "")


class Phones(ControlsTest):
    BROKEN_WORDS = """(() => {
        const broken = [];
        const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        while (texts.nextNode()) {
            for (const {0: word, index} of texts.currentNode.data.matchAll(/\\w+/g)) {
                const range = new Range();
                range.setStart(texts.currentNode, index);
                range.setEnd(texts.currentNode, index + word.length);
                const boxes = [...range.getClientRects()].filter((box) => box.width > 0);
                if (new Set(boxes.map((box) => box.top)).size > 1) broken.push(word);
            }
        }
        return broken;
    })()"""

    def test_the_axis_has_labels_and_no_name_breaks(self):
        for name, value in (("a.jsonl", 1), ("b.jsonl", 2)):
            state = json.dumps({"expeditionaries": [{"id": 17, "remainingProvisions": value}]
                                + [{"id": 18, "carries": "provisions"}] * (value - 1)})
            self.write_replay(name, 250_000, [
                said(5, "hello", "TheLongestName15"), {"tick": 5, "hash": f"{value:08x}"},
                {"tick": 5, "keyframe": base64.b64encode(state.encode()).decode()}])
        self.report("a.jsonl", "b.jsonl")
        for width in (390, 320):
            page.resize(width, 800)
            page.wait_for(f"document.querySelector('#timeline').width < {width}")
            self.assertGreaterEqual(page.text("#timeline").count("tick"), 2)
            self.assertEqual(page.evaluate(self.BROKEN_WORDS), [])
            self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width)


if __name__ == "__main__":
    main()
