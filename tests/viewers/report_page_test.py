"""Drives report pages in a browser, and compares what they show with what --json says.

Usage: report_page_test.py PROGRAM CORPUS chromium|firefox [TEST...]
"""

import base64
import json
import random
import subprocess
from pathlib import Path

from report_case import BROWSER, CORPUS, PROGRAM, PageTest, json_lines, main, page
from report_page import SOURCE, ReportPage, leaves

TILES = ["--model", f"exec:python3 {SOURCE}/tools/examples/python/tiles.py"]
NES = ["--model", "libretro:nestopia", "--content", "/usr/share/nes/efp.nes"]
MARKUP = "</script><img src=x onerror=alert(1)>"


class Colony(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.write("script.jsonl", json_lines([
            {"tick": 40, "source": "<script>", "command": {"chat": {"text": MARKUP}}},
            {"tick": 700, "marker": "<b>bold</b> <!--"},
            {"tick": 900, "source": "<script>", "command": {"build": {"kind": "<svg onload=f()>"}}}]))
        cls.replay("record", "-o", "a.rply", "--script", "script.jsonl", "--ai", 2, "--ticks", 1200,
                   "--meta", "<i>=@DATA@")
        cls.replay("report", "a.rply", "-o", "a.html")

    def setUp(self):
        super().setUp()
        page.load(self.folder / "a.html")

    def state_at(self, tick):
        return leaves(self.answer("state", "a.rply", "--at", tick)["state"])

    def test_shows_the_totals_and_commands_of_inspect(self):
        self.assertEqual(page.shown("#headline"), "Verified: 1200 hashes reproduced")
        self.assert_totals("a.rply")
        self.assert_list_starts_as(self.lines("inspect", "a.rply", "--commands"))

    def test_filters_commands_and_keeps_the_filters_in_the_address(self):
        source = "ai2"
        expected = self.lines("inspect", "a.rply", "--commands", "--source", source, "--kind", "build")
        page.choose("#source", source)
        page.choose("#kind", "build")
        page.go_to("0:30")
        self.assert_list_starts_as(expected)
        first = expected[0]["command"]["build"]
        page.fill("#search", f"{first['kind'].upper()}")
        page.wait_for(f"location.hash.includes('text={first['kind'].upper()}')")
        page.load(self.folder / "a.html", page.evaluate("location.hash"))
        self.assertEqual(page.shown("#moment"), "tick 600 (0:30)")
        self.assert_list_starts_as([each for each in expected
                                    if first["kind"] in each["command"]["build"]["kind"]])
        self.assertIn(f"build kind {first['kind']}, x {first['x']}, y {first['y']}",
                      page.cells("#list .row")[0][3])
        page.evaluate("location.hash = '#tick=77'")
        page.wait_for_text("#moment", "tick 77")
        self.assertNotIn(" of ", page.shown("#found"))

    def test_explains_a_time_that_it_cannot_go_to(self):
        page.go_to("soon")
        self.assertIn("as 1:30", page.shown("#go-to-problem"))
        page.go_to("2:00")
        self.assertIn("to tick 1199 (0:59.95)", page.shown("#go-to-problem"))

    def test_shows_the_state_and_marks_what_changed(self):
        page.go_to(333)
        self.assertIn("tick 333 (0:16.65), re-simulated. Changes since tick 332",
                      page.shown("#state-ticks"))
        before, state = self.state_at(332), self.state_at(333)
        self.assert_state(state)
        changed = {path: values[0] for path, values in page.all_fields("Changed").items()}
        self.assertEqual({path: value for path, value in changed.items() if path in state},
                         {path: value for path, value in state.items() if before.get(path) != value})
        self.assertEqual(page.shown('[data-path="age"] mark'), f"was {before['age']}")

    def test_plots_a_field(self):
        path = "players[id=2].built"
        values = [each["value"] for each in self.lines("state", "a.rply", "--field", path)]
        page.fill("#field", path)
        page.click("#tree .field")
        page.go_to(1199)
        self.assertEqual(page.shown("#plot-values"),
                         f"{values[-1]} at tick 1199; least {min(values)}, most {max(values)}")
        self.assertLess(min(values), max(values))
        drawn = page.pixels("#plot")
        page.fill("#field", "age")
        page.click("#tree .field")
        self.assertNotEqual(page.pixels("#plot"), drawn)

    def test_plays_pictures_and_says_what_is_in_them(self):
        first = page.pixels("#figures canvas")
        page.go_to(500)
        self.assertNotEqual(page.pixels("#figures canvas"), first)
        self.assertEqual(page.shown("figcaption"), "tick 500 (0:25), re-simulated")
        page.click("#figures summary")
        page.wait_for_text("#figures ul", "worker")
        unit = self.answer("state", "a.rply", "--at", 500)["state"]["workers"][0]
        self.assertRegex(page.shown("#figures ul"), rf" {unit['id']} .*, at {unit['x']}, {unit['y']}\n")
        page.click("#play")
        page.wait_for("document.querySelector('#scrubber').value > 505")
        page.click("#play")
        self.assertIn(f"tick {page.tick()} ", page.shown("figcaption"))

    def test_keeps_markup_as_text_and_the_details_at_the_cursor(self):
        self.assertIn("<i>@DATA@", page.text("#replays"))
        page.fill("#search", "<SCRIPT>")
        self.assertIn("2 of", page.shown("#found"))
        self.assertIn("<svg onload", page.shown(".row.rejected"))
        page.click("#list .row")
        self.assertIn(f"<script>, chat: text “{MARKUP}”", page.shown("#detail"))
        self.assertEqual(page.shown(".said.now"), f"0:02 <script>: {MARKUP}")
        page.choose("#markers", "<b>bold</b> <!--")
        self.assertIn("At tick 700 (0:35)", page.shown("#detail"))
        self.assertNotIn(MARKUP, page.shown("#detail"))
        self.assertEqual(page.shown("#list .now"), "the cursor, tick 700 (0:35)")
        self.assertEqual(page.each("script, img, svg", "it.tagName"), ["SCRIPT", "SCRIPT"])

    def test_zooms_and_pans_and_lets_the_wheel_scroll(self):
        page.go_to(600)
        page.click("#zoom-in")
        self.assertIn("Ticks 300 to 900", page.shown("#span"))
        page.drag("#timeline", 0.95, 0.2)
        self.assertIn("Ticks 600 to 1199", page.shown("#span"))
        page.click("#timeline", 0.998)
        self.assertGreater(page.tick(), 1190)
        page.wheel("#timeline", 400, control=True)
        page.wait_for_text("#span", "Ticks 0 to 1199")
        page.resize(1280, 600)
        page.wheel("#timeline", 200)
        page.wait_for("scrollY > 0")
        self.assertIn("Ticks 0 to 1199", page.shown("#span"))

    def test_works_by_keyboard_alone(self):
        page.tab_to("go-to")
        page.type("0:05")
        page.press("Enter")
        page.tab_to("timeline")
        page.press("ArrowRight", "ArrowRight", "ArrowLeft")
        self.assertEqual(page.tick(), 101)
        page.tab_to("tree")
        for _ in range(list(page.fields()).index("players")):
            page.press("ArrowDown")
        for keys in (["ArrowRight"], ["ArrowDown", "Enter"], ["ArrowDown", "ArrowDown", "Enter"]):
            page.press(*keys)
            page.settle()
        self.assertEqual(page.shown("#plotted"), "players[id=1].delivered")
        page.tab_to("list")
        page.press("Home")
        page.settle()
        page.press("ArrowDown")
        self.assertEqual(page.tick(), self.lines("inspect", "a.rply", "--commands")[1]["tick"])
        page.tab_to("chat-lines")


class Failures(PageTest):
    def record_pair(self, *options):
        for name, text in (("a", "<left>"), ("b", "<right>")):
            self.write("script.jsonl", json_lines(
                [{"tick": 321, "source": "p1", "command": {"chat": {"text": text}}}]))
            self.replay("record", "-o", f"{name}.rply", "--script", "script.jsonl", "--ticks", 700,
                        "--force", *options)
        text = self.replay("convert", "a.rply", "-o", "-", "--format", "jsonl")
        self.write("edited.jsonl", text.replace('"text":"<left>"', '"text":"<edited>"'))

    def assert_rows(self, fields):
        self.assertEqual(page.cells(".fields tbody tr"), [
            [field["path"]] + ["(none)" if field[side] is None else
                               json.dumps(field[side], separators=(",", ":")) for side in "ab"]
            for field in fields])

    def test_a_match_leads_with_its_groups(self):
        self.record_pair()
        odd = "<img src=x onerror=alert(1)>.rply"
        (self.folder / odd).write_bytes((self.folder / "b.rply").read_bytes())
        self.replay("truncate", "a.rply", "-o", "late.rply", "--from", 100, "--force")
        files = [odd, "a.rply", "late.rply"]
        diff = self.answer("diff", *files)
        self.report(*files)
        self.assertIn(f"2 of 3 files agree; {odd} parts from them at tick 321", page.shown("#headline"))
        self.assertEqual(page.each("#groups summary", "it.textContent"),
                         ["A2 files: a.rply, late.rply", f"B1 file: {odd}"])
        self.assertIn("Its inputs differed.", page.shown("#groups"))
        self.assert_rows(diff["fields"])
        self.assertEqual(page.fields()["players[id=1].said"], ['"<left>"', '"<right>"'])

    def test_a_comparison_opens_on_the_command_that_differs(self):
        self.record_pair()
        diff = self.answer("diff", "a.rply", "b.rply")
        self.report("a.rply", "b.rply")
        self.assertIn(f"diverge at tick {diff['firstStateTick']} (0:16.05)", page.shown("#headline"))
        self.assertEqual(page.cells("#tables details:first-child tbody tr"), [
            ["tick 321, p1: differs in chat.text", "chat (text “<left>”)", "chat (text “<right>”)"]])
        self.assert_rows(diff["fields"])
        self.assertEqual(page.shown("#command-line"), "replay diff a.rply b.rply")
        self.assertEqual(page.fields()["players[id=1].said"], ['"<left>"', '"<right>"'])
        self.assertEqual(list(page.all_fields("Differing")), [each["path"] for each in diff["fields"]])
        self.assertEqual(page.each("figcaption", "it.textContent"),
                         [f"{side}tick 321 (0:16.05), re-simulated" for side in "AB"])
        page.choose("#side", "B:")
        self.assertIn("<right>", page.shown(".row.now"))
        for side in (0, 1):
            colours = page.each(f".tag.side{side}", "[it.textContent, getComputedStyle(it).backgroundColor]")
            self.assertEqual({tuple(each) for each in colours}, {("AB"[side], colours[0][1])})

    def test_a_comparison_shows_a_command_that_only_one_side_has(self):
        self.record_pair()
        self.write("script.jsonl", "")
        self.replay("record", "-o", "silent.rply", "--script", "script.jsonl", "--ticks", 700,
                    "--force")
        self.report("silent.rply", "b.rply")
        self.assertIn("<right>", page.shown(".row.now"))

    def test_a_comparison_counts_an_object_of_one_side_once_and_filters_what_is_shown(self):
        for name, workers in (("few", 4), ("many", 12)):
            self.write("script.jsonl", json_lines(
                [{"tick": tick, "source": "p1", "command": {"cancel": {"order": workers + tick}}}
                 for tick in range(8)]))
            self.replay("record", "-o", f"{name}.rply", "--script", "script.jsonl", "--ticks", 9,
                        "--workers", workers, "--history")
        diff = self.answer("diff", "few.rply", "many.rply")
        self.report("few.rply", "many.rply", fragment=f"#tick={diff['fieldsTick']}&show=differing")
        self.assertEqual(page.shown("#fields-found"), f"{len(diff['fields'])} fields")
        page.click(".commands summary")
        page.fill(".commands input", "order 19")
        self.assertEqual(page.shown(".commands output"), "1 row found")

    def test_a_comparison_says_that_a_file_is_cut_off(self):
        self.record_pair()
        lines = self.replay("convert", "a.rply", "-o", "-", "--format", "jsonl").splitlines(True)
        self.write("cut.jsonl", "".join(lines[:400])[:-5])
        last = self.answer("inspect", "cut.jsonl")["ticks"] - 1
        self.report("a.rply", "cut.jsonl")
        self.assertIn(f"cut.jsonl is cut off after tick {last} ", page.shown("#remarks"))

    def test_a_match_shows_a_complete_file_and_predicted_ticks_are_counted_apart(self):
        self.record_pair("--history")
        lines = self.replay("convert", "a.rply", "-o", "-", "--format", "jsonl").splitlines(True)
        ticks = [json.loads(line).get("tick", -1) for line in lines]
        first, end = ticks.index(400), ticks.index(407)
        self.write("killed.jsonl", "".join(
            lines[:first] + ['{"tick":400,"predicted":true}\n'] + lines[first:end + 1])[:-5])
        self.report("killed.jsonl", "a.rply", "b.rply")
        self.assertIn("a.rply and b.rply are shown side by side", page.shown("#remarks"))
        file = self.answer("diff", "killed.jsonl", "a.rply", "b.rply")["files"][0]
        self.report("killed.jsonl", "b.rply")
        self.assertRegex(page.shown("#remarks"), f"cut off after tick {file['ticks'] - 1} .* and "
                                                 f"{file['predictedTicks']} predicted ticks")

    def test_a_failed_verify_has_the_recorded_side_from_history(self):
        self.record_pair("--history")
        result = self.answer("verify", "edited.jsonl")
        self.report("edited.jsonl")
        self.assertEqual(page.shown("#headline"),
                         f"Verify: diverged at tick {result['firstDivergentTick']} (0:16.05)")
        self.assertIn("p1 sent chat (text “<edited>”)", page.shown("#culprits"))
        self.assert_rows(result["fields"])
        self.assertRegex(page.shown("#state-ticks"),
                         r"(?s)Recordedtick 321 .*from the history.*Nowtick 321 .*re-simulated")
        self.assertEqual(page.fields()["players[id=1].said"], ['"<left>"', '"<edited>"'])
        again = subprocess.run(page.shown("#command-line"), shell=True, cwd=self.folder, text=True,
                               capture_output=True, env={"PATH": str(Path(PROGRAM).parent)})
        self.assertIn("diverged at tick 321", again.stdout)

    def test_a_failed_verify_falls_back_on_keyframes_and_lists_every_field(self):
        self.replay("record", "-o", "busy.rply", "--ai", 2, "--workers", 30, "--ticks", 700)
        lines = self.replay("convert", "busy.rply", "-o", "-", "--format", "jsonl").splitlines(True)
        self.write("busy.jsonl", "".join(
            line for line in lines if not ('"command"' in line and json.loads(line).get("tick", 0) > 5)))
        result = self.answer("verify", "busy.jsonl")
        self.assertGreater(len(result["fields"]), 150)
        self.report("busy.jsonl")
        page.click(".fields .bar button")
        self.assert_rows(result["fields"])
        last = result["fields"][-1]["path"]
        page.fill(".fields input", last)
        self.assertIn(last, page.shown(".fields tbody"))
        self.assertIn("1 tick before the cursor", page.shown("#state-ticks p"))
        page.choose("#show", "Differing")
        self.assertEqual(page.shown("#fields-found"), "The sides cannot be compared at this tick")
        page.click("#common-tick")
        self.assertEqual(page.tick(), result["fieldsTick"])
        self.assertIn("from a keyframe", page.shown("#state-ticks p"))
        self.assertIn("from a keyframe", page.shown("figcaption"))
        self.assertEqual(len(set(page.pixels("#figures canvas"))), 2)

    def test_fits_a_phone_in_light_and_dark(self):
        self.record_pair()
        self.report("a.rply", "b.rply", fragment="#plot=age")
        page.resize(390, 800)
        page.wait_for("document.querySelector('#figures canvas').clientWidth < 390")
        self.assertEqual(page.each("body *:not(option)", "it.getBoundingClientRect().right > 390")
                         .count(True), 0)
        self.assertEqual(page.each(".list, .rows", "it.scrollWidth - it.clientWidth").count(0),
                         len(page.each(".list, .rows", "1")))
        brightness = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)"
        self.assertGreater(page.evaluate(brightness), 200)
        with ReportPage(BROWSER, dark=True) as dark:
            dark.load(self.folder / "page.html")
            self.assertLess(dark.evaluate(brightness), 50)


class Code(PageTest):
    GAME = """import libreplay
class Game:
    name = "game"
    def start(self, seed, config):
        self.gold = 0
    def step(self, commands):
        self.earn()
    def earn(self):
        LINE
    def state(self):
        return {"gold": self.gold}
libreplay.serve(Game())
"""

    def report_on(self, old_line, new_line, *options):
        self.write("old.py", self.GAME.replace("LINE", old_line))
        self.write("new.py", self.GAME.replace("LINE", new_line))
        self.replay("record", "-o", "a.rply", "--ticks", 5, "--force", "--model",
                    "exec:python3 -B old.py")
        self.report("a.rply", "--model", "exec:python3 -B new.py", *options)
        self.assertNotIn(str(self.folder), (self.folder / "page.html").read_text())

    def test_a_lead_has_its_source_as_text_and_its_values_and_stack(self):
        old, new = (f"self.gold += {gain}  # {MARKUP} /*a*/" for gain in (1, 2))
        self.report_on(old, new, "--against", "exec:python3 -B old.py")
        self.assertIn("new.py:9 in Game.earn", page.shown(".lead summary"))
        self.assertEqual(page.shown(".lead .source"), new)
        self.assertEqual(page.cells(".lead[open] tbody tr"), [["self.gold", "1", "2"]])
        self.assertIn("new.py:7 in Game.step", page.shown(".lead .stack"))
        page.resize(390, 800)
        self.assertNotIn(True, page.each("#finding *", "it.getBoundingClientRect().right > 390"))

    def test_a_crash_has_its_stack_and_last_output(self):
        self.report_on("self.gold += 1", f"print('{MARKUP}', __file__); raise ValueError")
        self.assertEqual(page.each("#code > .stack li", "it.textContent"),
                         ["new.py:9 in Game.earn", "new.py:7 in Game.step"])
        self.assertEqual(page.shown("#code .log"), f"{MARKUP} new.py")


class OtherGames(PageTest):
    def test_a_protocol_game_has_its_state_and_picture(self):
        self.replay("record", "-o", "tiles.rply", "--ticks", 200, *TILES)
        self.report("tiles.rply", *TILES, fragment="#tick=57")
        state = self.answer("state", "tiles.rply", "--at", 57, *TILES)["state"]
        self.assert_state(leaves(state))
        self.assert_totals("tiles.rply")
        page.hover("#figures canvas", 0.375, 0.05)
        self.assertEqual(page.shown(".pointed"), f"cell 1: {state['board'][1] or 'empty'}")

    def test_with_no_model_the_state_is_from_keyframes(self):
        self.replay("record", "-o", "keyframes.rply", "--ticks", 700, *TILES)
        self.write("replay.toml", 'model = "exec:touch ran"\n')
        self.addCleanup((self.folder / "replay.toml").unlink)
        self.report("keyframes.rply", fragment="#tick=400")
        self.assertFalse((self.folder / "ran").exists())
        self.assertRegex(page.shown("#state-ticks"),
                         r"tick 299 .*from a keyframe; 101 ticks before the cursor")
        self.assert_state(leaves(self.answer("state", "keyframes.rply", "--at", 299)["state"]))

    def test_a_long_game_with_a_large_state_is_shown_rightly_however_well_it_loads(self):
        game = """import libreplay, random
class Game:
    name = "game"
    def start(self, seed, config):
        self.age = 0
    def step(self, commands):
        self.age += 1
    def own_hash(self):
        return self.age
    def state(self):
        noise = random.Random(self.age)
        return {"age": self.age, "noise": [noise.randbytes(900).hex() for _ in range(100)]}
    def load(self, state):
        print("loaded", file=open("loads", "a"))
        self.age = state["age"] + ERROR
libreplay.serve(Game())
"""
        model = ["--model", "exec:python3 -B game.py"]
        self.write("game.py", game.replace("ERROR", "0"))
        self.replay("record", "-o", "long.rply", "--ticks", 9000, *model)
        for error in ("0", "1"):
            self.write("game.py", game.replace("ERROR", error))
            self.write("loads", "")
            self.report("long.rply", *model, fragment="#tick=8200&field=age")
            self.assertIn("loaded", (self.folder / "loads").read_text())
            self.assertRegex(page.shown("#state-ticks"), "^tick 8192.*re-simulated")
            self.assertEqual(page.fields(), {"age": ["8193"]})
            self.assertNotIn("does not reproduce", page.shown("body"))

    def test_a_draw_call_that_fails_leaves_a_note(self):
        game = f"exec:python3 {SOURCE}/tests/hosts/games/faulty.py none"
        self.replay("record", "-o", "counter.rply", "--ticks", 800, "--ai", 0, "--model", game)
        for fault, words in (("error", "out of ink"), ("nonsense", "blob"), ("exit", "3"),
                             ("hang", "")):
            with self.subTest(fault):
                ran = self.report("counter.rply", "--model", f"{game} --draw={fault}",
                                  "--timeout", 3, fragment="#tick=799")
                self.assertRegex(ran.stderr, f"tick 700 failed: .*{words}")
                self.assertIn("Verified", page.shown("#headline"))
                self.assertRegex(page.shown("#picture-notes"), f"tick 700 failed: .*{words}")
                self.assertIn("tick 699 ", page.shown("figcaption"))

    def test_a_draw_call_that_changes_the_game_is_blamed(self):
        game = f"exec:python3 {SOURCE}/tests/hosts/games/faulty.py none --draw=meddle"
        self.replay("record", "-o", "meddled.rply", "--ticks", 800, "--ai", 0, "--model", game)
        self.report("meddled.rply", "--model", game)
        self.assertIn("draw call changes its state", page.shown("#picture-notes"))
        self.assertNotIn("does not reproduce", page.shown("body"))

    def test_an_emulator_has_frames_memory_and_a_lane_for_each_button(self):
        frames = ["|0|.L......|||\n"] * 150 + ["|0|R......A|||\n"] * 100
        self.write("walk.fm2", "version 3\nport0 1\nport1 0\nport2 0\n" + "".join(frames))
        self.replay("record", "-o", "nes.rply", "--script", "walk.fm2", *NES)
        self.report("nes.rply", *NES, fragment="#tick=200&field=bytes[0x00")
        ram = base64.b64decode(self.answer("state", "nes.rply", "--at", 200, *NES)["ram"])
        self.assertEqual(page.all_fields("All"),
                         {f"bytes[0x{at:04x}]": [str(ram[at])] for at in range(256)})
        self.assertEqual(page.lanes(), ["p1 left", "p1 right", "p1 a"])
        self.assertIn("tick 200 ", page.shown("figcaption"))
        frame = page.pixels("#figures canvas")
        page.go_to(140)
        self.assertNotEqual(page.pixels("#figures canvas"), frame)

    def test_a_large_state_is_cut_but_keeps_the_field_that_differs(self):
        def write(name, odd):
            state = {"units": [{"id": n, "x": odd if n == 55_555 else n % 7} for n in range(60_000)],
                     "weather": "rain", "grid": "." * 5000 + str(odd)}
            self.write(name, json_lines([
                {"replay": {"model": "large", "ticks": 3, "commandSchema": "json",
                            "stateSchema": "json"}},
                {"tick": 2, "hash": f"{odd:08x}"},
                {"tick": 2, "keyframe": base64.b64encode(json.dumps(state).encode()).decode()}]))
        write("a.jsonl", 100)
        write("b.jsonl", 200)
        self.report("a.jsonl", "b.jsonl")
        self.assertIn("The state is large", page.shown("#state-notes"))
        self.assertLess(len(page.fields()), 200)
        self.assertEqual(page.cells(".fields tbody tr")[1],
                         ["grid"] + [f'…{"." * 20}{odd}"' for odd in (100, 200)])
        differing = page.all_fields("Differing")
        self.assertEqual(list(differing), ["units[id=55555].x", "grid"])
        self.assertEqual(differing["units[id=55555].x"], ["100", "200"])
        self.assert_state({"weather": '"rain"'})


class ForeignFormats(PageTest):
    def test_a_long_doom_demo_opens_on_commands_and_has_lanes(self):
        rng = random.Random(1)
        tics = b"".join(bytes([rng.randrange(51), 0, rng.randrange(256), tic // 35 % 2, 25, 0, 0, 0])
                        for tic in range(35 * 7200))
        (self.folder / "coop.lmp").write_bytes(
            bytes([109, 2, 1, 1, 0, 0, 0, 0, 0, 1, 1, 0, 0]) + tics + b"\x80")
        self.report("coop.lmp")
        self.assertLess((self.folder / "page.html").stat().st_size, 5_000_000)
        self.assertEqual(page.lanes(), ["p1 forward", "p1 turn", "p1 fire", "p2 forward"])
        commands = self.lines("inspect", "coop.lmp", "--commands", "--to", 50)
        self.assert_list_starts_as(commands)
        self.assertIn("only ticks 0 to ", page.shown("#unlisted"))
        page.go_to(40)
        first = commands[80]["command"]
        self.assertIn(f"forward {first['forward']}, strafe 0, turn {first['turn']}, fire true",
                      page.shown("#detail"))
        page.go_to("1:59:00")
        self.assertEqual(page.tick(), 35 * 7140)
        self.assertIn("not on the page", page.shown("#detail"))

    def test_times_around_a_very_long_turn_are_those_of_inspect(self):
        text = 'start {"settings":{}}\n'
        for turn in range(3000):
            text += f"turn {turn} {600_000 if turn == 1501 else 200}\n"
            text += f'cmd 1 {{"type":"walk","entities":[9007199254740993],"note":"{"long " * 999}end"}}\n'
            text += "end\n"
        self.write("commands.txt", text)
        self.report("commands.txt", fragment="#tick=1502")
        for time, tick in (("5:00", 1500), ("9:00", 1501), ("15:00.3", 1502)):
            expected = self.lines("inspect", "commands.txt", "--commands", "--from", time, "--to", time)
            page.go_to(time)
            self.assertEqual([page.tick()] * 2, [expected[0]["tick"], tick])
        self.assertEqual(page.shown("#moment"), "tick 1502 (15:00.20)")
        self.assertIn("entities [9007199254740993]", page.shown("#detail"))
        self.assertTrue(page.shown("#detail").endswith("long end”"))
        self.assert_totals("commands.txt")

    def test_a_warcraft_match_has_chat_and_totals(self):
        match = CORPUS / "w3g/v121_ffa_long.w3g"
        if not match.exists():
            self.skipTest("there is no corpus")
        self.report(match)
        self.assert_totals(match)
        for player in self.answer("inspect", match)["players"]:
            if not player["observer"]:
                self.assertIn(f"{player['apm']} APM", page.shown("#totals"))
        chat = self.lines("inspect", match, "--commands", "--kind", "chat")
        self.assertEqual(page.each(".said", "it.textContent.replace(/^[\\d:.]+ /, '')"),
                         [f"{each['source']}: {each['command']['chat']['text']}" for each in chat])
        self.assertIn("APM is actions a minute", page.shown("#players-note"))
        self.assertEqual(page.shown("#replays strong"), match.name)

    def test_an_empty_replay_has_a_page(self):
        self.write("empty.jsonl", '{"replay":{"model":"colony"}}')
        self.report("empty.jsonl")
        self.assertIn("0 ticks", page.shown("#replays"))


if __name__ == "__main__":
    main()
