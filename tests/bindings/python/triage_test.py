"""Players' reports from several builds, sorted by their causes."""

import collections
import html
import json
import random
import re
import sys
import unittest
import warnings

from support import PROGRAM, Case

import libreplay

# Each build has its lines elsewhere, and says so in its texts. MEND(n) tells whether it lacks bug n.
GAME = """
import libreplay, os
class Unit:
    pass
class Game:
    name = "shop"
    version = VERSION
    def start(self, seed, config):
        self.gold, self.fame, self.luck, self.mood = seed, 0, 0, 0
    def state(self):
        return {"gold": self.gold, "fame": self.fame, "luck": self.luck, "mood": self.mood}
    def sell(self, command):
        stock = {command["item"]: 1} if MEND(0) else {}
        self.gold += stock[command["item"]]
    def split(self, command):
        if command["op"] == "share" and not MEND(1):
            self.gold //= 0
        PAD
        if command["op"] == "tax" and not MEND(2):
            self.gold //= 0
    def apply(self, command):
        op, number = command["op"], command["id"]
        PAD
        if op == "sell":
            self.sell(command)
        if op in ("share", "tax"):
            self.split(command)
        if op == "load":
            if MEND(3):
                return [][number]
            raise OSError(f"{Unit()} of u{number} is not in /home/{command['item']}/{VERSION}/<b>.sav")
        if op == "bonus":
            self.gold += 5 if MEND(4) else 50
        if op == "audit" and self.gold % 100 >= 50:
            return f"unit_{number} has {self.gold} gold"
        if op in ("fame", "luck"):
            setattr(self, op, 1 if MEND(5) and op == "luck" else os.urandom(8).hex())
        if op == "spread":
            self.mood = self.luck
        if op == "walk":
            self.gold += 100
    def step(self, commands):
        for source, command in commands:
            broken = self.apply(command)
            if broken:
                return libreplay.Outcome(broken_invariant=broken)
if __name__ == "__main__":
    libreplay.serve(Game())
"""
VERSIONS = ["1.9", "1.10", "2.0"]
ENDINGS = [["sell"], ["share"], ["tax"], ["load"], ["bonus", "walk", "audit"]]


class Triage(Case):
    def setUp(self):
        super().setUp()
        self.random = random.Random(27)
        self.games = {version: self.build(version, pad) for pad, version in enumerate(VERSIONS)}
        self.build("2.1", 7, mended={0, 1, 3, 4, 5})
        self.write_suite({version: self.model(version) for version in VERSIONS})
        (self.folder / "reports").mkdir()

    def model(self, version):
        return f'exec:"{sys.executable}" -S v{version}/game.py'

    def write_suite(self, builds):
        lines = [f"model = {json.dumps(self.model('2.0'))}", "reuse-process = true", "[builds]"]
        lines += [f"{json.dumps(key)} = {json.dumps(model)}" for key, model in builds.items()]
        (self.folder / "replay.toml").write_text("\n".join(lines))

    def build(self, version, pad, mended=()):
        source = "\n" * 3 * pad + GAME.replace("PAD", "\n" * pad).replace("VERSION", repr(version))
        source = re.sub(r"MEND\((\d)\)", lambda found: str(int(found[1]) in mended), source)
        path = self.folder / f"v{version}" / "game.py"
        path.parent.mkdir()
        path.write_text(source)
        names = {"__name__": "game"}
        exec(compile(source, str(path), "exec"), names)
        return names["Game"]

    def record(self, name, version, ops, then=None, walks=None, **options):
        path = self.folder / "reports" / f"{name}.rply"
        walks = self.random.randrange(2, 20) if walks is None else walks
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                with libreplay.Recorder(path, self.games[version](), seed=self.random.randrange(9),
                                        **options) as recorder:
                    for op in ["walk"] * walks + ops:
                        item = self.random.choice(["axe", "bow", "cap"])
                        recorder.add("p1", {"op": op, "id": self.random.randrange(999), "item": item})
                        recorder.step()
                    if then:
                        raise then
            except (ArithmeticError, LookupError, OSError):
                pass
        return f"reports/{name}.rply"

    def text(self, *arguments, status=1):
        return self.run_here(PROGRAM, *arguments, status=status).stdout

    def results(self, *arguments, status=1):
        return [json.loads(line) for line in self.text(*arguments, "--json", status=status).splitlines()]

    def assert_sorted_as(self, results, causes):
        pairs = {(result["group"], causes[result["file"]]) for result in results if "group" in result}
        self.assertEqual(len(pairs), len({group for group, _ in pairs}), pairs)
        self.assertEqual(len(pairs), len({cause for _, cause in pairs}), pairs)
        return len(pairs)

    def test_five_causes_over_three_builds_give_five_groups(self):
        causes, versions = {}, {}
        for number in range(500):
            cause, version = self.random.randrange(5), self.random.choice(VERSIONS)
            file = self.record(f"{number:03}", version, ENDINGS[cause])
            causes[file], versions[file] = cause, version
        results = self.results("verify", "reports", "--as-recorded", "-j2")
        self.assertEqual([result["file"] for result in results], list(causes))
        self.assertEqual(self.assert_sorted_as(results, causes), 5)
        for result in results:
            self.assertEqual({result["recordedVersion"], result["modelVersion"]}, {versions[result["file"]]})

        (self.folder / "all.json").write_text("\n".join(map(json.dumps, results)))
        table = self.text("verify", "--merge", "all.json").splitlines()
        self.assertLessEqual(len(table), 24)
        self.assertEqual(table[0].split()[:4], ["all", *VERSIONS])
        counts = collections.Counter((causes[file], versions[file]) for file in causes)
        self.assertCountEqual([row.split()[1:4] for row in table[1:11:2]],
                              [[str(counts[cause, version]) for version in VERSIONS] for cause in range(5)])
        for row in table[2:11:2]:
            shown = next(result for result in results if result["file"] in row)
            self.assertEqual(shown["ticks"], min(each["ticks"] for each in results if each["group"] == shown["group"]))

        # A broken invariant ends no recording, so only four causes can be told with no game.
        unplayed = self.results("inspect", "reports", "--causes", status=0)
        self.assertEqual(self.assert_sorted_as(unplayed, causes), 4)

    def test_a_second_build_fixes_only_what_it_is_seen_to_fix(self):
        for interval in (1, 50):
            for cause, ops in enumerate(ENDINGS):
                self.record(f"{interval}-{cause}", "1.9", ops, hash_interval=interval)
        self.record("drawing", "1.9", [], then=KeyError("sprite"))
        self.record("fine", "1.9", [])
        # The fix of the bonus changes the game before this crash, which has a fix of its own.
        self.record("late", "1.9", ["bonus", "walk", "sell"], hash_interval=50)
        against = ("--as-recorded", "--against", self.model("2.1"))
        results = self.results("verify", "reports", *against, status=2)
        outcomes = ["fixed", "fixed", "still-fails", "fails-otherwise", "cannot-tell"]
        self.assertEqual([result.get("fix", {}).get("outcome") for result in results],
                         2 * outcomes + ["cannot-tell", None, "cannot-tell"])
        self.assertEqual(results[0]["fix"]["modelVersion"], "2.1")
        self.assertIn("2 fixed, 1 cannot tell", self.text("verify", "reports", *against, status=2))

    def test_divergences_stay_apart_only_if_no_fields_link_them(self):
        causes = {}
        for number, ops in enumerate([["luck"], ["luck", "spread"], ["fame"], ["fame"]]):
            causes[self.record(number, VERSIONS[number % 3], ops + ["walk"])] = ops[0]
        results = self.results("verify", "reports", "--as-recorded", "--against", self.model("2.1"))
        self.assertEqual(self.assert_sorted_as(results, causes), 2)
        self.assertEqual(results[1]["group"], "diverged: nondeterministic; differs in luck")
        # No build can agree with what chance has recorded.
        self.assertEqual([result["fix"]["outcome"] for result in results],
                         2 * ["cannot-tell"] + 2 * ["still-fails"])
        (self.folder / "all.json").write_text("\n".join(map(json.dumps, results)))
        self.assertRegex(self.text("verify", "--merge", "all.json"),
                         r"\n +2 .*nondeterministic; differs in fame\n")

        self.record("bonus", "1.9", ["bonus", "walk"])
        table = self.text("verify", "reports", "--model", self.model("2.1"))
        for count, field in ((2, "luck"), (1, "gold")):
            self.assertRegex(table, rf"\n +{count} .*the first field is not known; differs in {field}\n")

    def test_a_crash_that_is_gone_passes_except_on_its_own_build(self):
        file = self.record("drawing", "2.0", [], then=KeyError("sprite"))
        self.assertIn("did not reproduce", self.text("verify", file, status=0))
        self.assertIn("unchecked: its own build", self.text("verify", file, "--as-recorded", status=2))
        file, fixed = self.record("sell", "1.9", ["sell"]), ("--model", self.model("2.1"))
        self.assertIn("a crash left it unfinished", self.text("verify", file, *fixed, status=3))
        self.text("bless", file, "-o", "test.rply", *fixed, status=3)
        self.text("verify", "test.rply", *fixed, status=0)

    def test_an_upload_is_cut_off_wherever_it_is_cut(self):
        whole = self.folder / self.record("whole", "1.9", [], walks=40)
        data = whole.read_bytes()
        for size in range(len(data) // 4, len(data), len(data) // 20):
            whole.with_name(f"{size}.rply").write_bytes(data[:size])
        whole.unlink()
        results = self.results("verify", "reports", "--as-recorded", status=2)
        self.assertIn(0, [result["hashesChecked"] for result in results if result["ticks"]])
        self.assertEqual({result["group"] for result in results if result["verdict"] != "corrupt"},
                         {"cut off: it records no crash"})
        self.assertNotIn("bless", json.dumps(results))

    def test_a_failure_on_another_version_leads_to_its_own_build(self):
        file = self.record("old", "1.9", ["bonus", "walk"])
        text = self.text("verify", file, "--model", self.model("2.1"), "--junit", "out.xml")
        self.assertIn("recorded by version 1.9, and played by version 2.1. --as-recorded", text)
        self.assertNotIn("bless", text)
        self.assertIn('name="recordedVersion" value="1.9"', (self.folder / "out.xml").read_text())
        crash = self.record("crash", "1.9", ["sell"])
        for subcommand in ("verify", "synctest", "blame"):
            result = self.results(subcommand, crash)[0]
            self.assertEqual((result["recordedVersion"], result["modelVersion"]), ("1.9", "2.0"))
        own = self.results("verify", crash, "--as-recorded", "--model", self.model("2.1"))[0]
        for step in ("reproduce", "shrink"):
            ran = self.run_here("sh", "-c", own[step] + " --json || true")
            self.assertEqual(json.loads(ran.stdout)["verdict"], "crashed")
        self.assertIn("--as-recorded", own["debug"])

    def test_a_build_is_looked_for_only_if_needed_and_costs_only_its_replays(self):
        self.write_suite({"1.9": "./gone.so", "1.10": self.model("1.10"), "0.1": "exec:touch ran"})
        self.games["exec:touch ran"] = type("Odd", (self.games["2.0"],), {"version": "exec:touch ran"})
        for number, version in enumerate(self.games):
            self.record(number, version, [])
        results = self.results("verify", "reports", "--as-recorded", status=2)
        self.assertEqual([(result["verdict"], result["asRecorded"]) for result in results],
                         [("incompatible", True), ("ok", True), ("ok", True), ("ok", False)])
        self.assertIn("replay.toml: line 4", results[0]["error"])
        self.assertIn("1 replay fell back", self.text("verify", "reports", "--as-recorded", status=2))
        self.assertFalse((self.folder / "ran").exists())
        (self.folder / "replay.toml").write_text('[builds]\n1.9 = "./old.so"')
        self.assertIn("in quotes", self.run_here(PROGRAM, "verify", "reports", status=2).stderr)

    def test_a_revision_is_built_once(self):
        self.record("a", "1.9", ["sell"])
        self.record("b", "1.9", ["tax"])
        (self.folder / "replay.toml").write_text(
            f"model = {json.dumps(self.model('1.9'))}\nbuild = 'true'\n"
            "[builds]\n'1.9' = 'git:HEAD'\n'0.1' = 'git:no-such-tag'")
        self.run_here("sh", "-c", "git init -q && git add v1.9 && "
                                  "git -c user.name=a -c user.email=a@b commit -qm first")
        (self.folder / "v1.9/game.py").write_text("raise SystemExit")
        for builds in (1, 0):
            ran = self.run_here(PROGRAM, "verify", "reports", "--as-recorded", status=1)
            self.assertEqual(ran.stderr.count("building HEAD"), builds)
            self.assertIn("2 replays: 2 crashed", ran.stdout)

    def record_each_ending(self):
        self.record("crash", "1.9", ["load"], metadata={"os": "linux"})
        self.record("drawing", "1.10", [], then=KeyError("<script>"), metadata={"os": "mac"})
        whole = self.folder / self.record("fine", "2.0", [], walks=40)
        whole.with_name("cut.rply").write_bytes(whole.read_bytes()[:-9])

    def test_a_crash_that_repeats_is_told_from_one_that_does_not_and_from_a_cut(self):
        self.record_each_ending()
        results = self.results("verify", "reports", "--as-recorded", status=2)
        self.assertEqual([(result.get("group", "").partition(":")[0], result.get("reproduced"))
                          for result in results],
                         [("crashed", True), ("cut off", None), ("not reproduced", False), ("", None)])

    def test_inspect_selects_replays(self):
        self.record_each_ending()
        def selected(expression):
            return self.text("inspect", "reports", "--list", "--select", expression, status=0).split()
        self.assertEqual(selected('metadata.os == "mac" or version == "1.9"'),
                         ["reports/crash.rply", "reports/drawing.rply"])
        self.assertEqual(selected("not complete and not crashed"), ["reports/cut.rply"])
        ran = self.run_here(PROGRAM, "verify", "--files-from", "-", "--as-recorded", status=1,
                            input=selected('crash.type == "OSError"')[0])
        self.assertIn("reports/crash.rply: crashed", ran.stdout)
        ran = self.run_here(PROGRAM, "inspect", "reports", "--list", "--select", "verison == 1", status=2)
        self.assertIn('"version"', ran.stderr)

    def test_report_writes_a_page_for_each_cause(self):
        self.record_each_ending()
        for options, label in (([], "recorded"), (["--as-recorded", "--force"], "crashed")):
            self.text("report", self.folder / "reports", "-o", "all.html", *options, status=0)
            table = (self.folder / "all.html").read_text()
            self.assertIn(f"{label}: OSError", table)
            links = re.findall(r'href="(all.causes/.*?)"', table)
            self.assertEqual(len(links), 3)
            pages = table + "".join((self.folder / link).read_text() for link in links)
            self.assertIn(html.escape("<script>"), pages)
            for leak in ("<script>", str(self.folder), sys.executable):
                self.assertNotIn(leak, pages)


if __name__ == "__main__":
    unittest.main()
