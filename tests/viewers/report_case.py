"""What the tests of the report page share: the program, one browser, and a folder for each class.

Their arguments are: PROGRAM CORPUS chromium|firefox [TEST...]
"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from report_page import ReportPage

PROGRAM, CORPUS, BROWSER = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
page = ReportPage(BROWSER)


def main():
    with page:
        unittest.main(argv=sys.argv[:1] + sys.argv[4:])


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def setUp(self):
        page.resize(1280, 900)
        self.earlier_complaints = len(page.complaints)

    def tearDown(self):
        self.assertEqual(page.complaints[self.earlier_complaints:], [])

    @classmethod
    def run_replay(cls, *arguments):
        ran = subprocess.run([PROGRAM, *map(str, arguments)], cwd=cls.folder, capture_output=True,
                             text=True)
        assert ran.returncode != 2, (arguments, ran.stderr)
        return ran

    @classmethod
    def replay(cls, *arguments):
        return cls.run_replay(*arguments).stdout

    @classmethod
    def lines(cls, *arguments):
        return [json.loads(line) for line in cls.replay(*arguments, "--json").splitlines()]

    @classmethod
    def answer(cls, *arguments):
        return cls.lines(*arguments)[0]

    @classmethod
    def write(cls, name, text):
        (cls.folder / name).write_text(text)

    def report(self, *arguments, fragment=""):
        ran = self.run_replay("report", *arguments, "-o", "page.html", "--force")
        page.load(self.folder / "page.html", fragment)
        return ran

    def assert_totals(self, file):
        summary = self.answer("inspect", file)
        self.assertIn(f"{summary['ticks']:,} ticks", page.shown("#replays"))
        self.assertEqual(page.shown("#found"), f"{summary['commands']:,} commands")
        shown = dict(page.each("#totals tr", """[it.querySelector("span:not(.tag)").textContent,
                                                 [...it.cells].slice(1, 3).map((c) => c.textContent)]"""))
        self.assertEqual(shown, {
            source["name"]: [f"{source['commands']:,}",
                             f"{source['commands'] / (summary['seconds'] / 60):.1f}"]
            for source in summary["sources"]})

    def assert_list_starts_as(self, commands):
        rows = page.cells("#list .row")
        self.assertEqual([(int(row[0]), row[2]) for row in rows],
                         [(each["tick"], each["source"]) for each in commands[:80]])
        self.assertTrue(rows)

    def assert_state(self, expected, side=0):
        found = {}
        for name in {path.split(".")[0].split("[")[0] for path in expected}:
            page.fill("#field", name)
            found |= {path: values[side] for path, values in page.all_fields("All").items()}
        self.assertEqual({path: found.get(path) for path in expected}, expected)
        page.fill("#field", "")
