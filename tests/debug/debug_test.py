"""`replay debug`, with piped commands and on a terminal.

Usage: debug_test.py REPLAY LIBREPLAY_C KILN_PROGRAM KILN_PLUGIN [unittest's arguments]
"""

import fcntl
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import termios
import time
import unittest
from pathlib import Path

PROGRAM, LIBRARY, KILN_PROGRAM, KILN_PLUGIN = map(os.path.abspath, sys.argv[1:5])
HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
FOLDER = tempfile.TemporaryDirectory()
PYTHON_MILL = f"exec:{sys.executable} -B {shlex.quote(str(HERE / 'mill.py'))}"
PATIENCE = 120


def environment(fault=""):
    """Every process of the test inherits DEBUG_TEST. HOME has no .gdbinit or .pdbrc."""
    return {**os.environ, **({"FAULT": fault} if fault else {}), "DEBUG_TEST": FOLDER.name,
            "HOME": FOLDER.name, "TERM": "dumb", "REPLAY_LIBRARY": LIBRARY,
            "PYTHONPATH": str(SOURCE / "libreplay/bindings/python")}


def run(*words):
    subprocess.run(words, cwd=FOLDER.name, env=environment(), check=True, capture_output=True)


def compile_mill(name, *flags):
    run("cc", "-o", name, HERE / "mill.c", "-I", SOURCE / "libreplay/include", "-pthread", *flags)


def setUpModule():
    compile_mill("mill.so", "-shared", "-fPIC", "-O2", "-g")
    compile_mill("stripped.so", "-shared", "-fPIC", "-O2", "-s")
    compile_mill("mill", "-O0", "-g", "-DSERVES", LIBRARY, f"-Wl,-rpath,{Path(LIBRARY).parent}")
    for name, model in {"mill": "./mill.so", "kiln": KILN_PLUGIN, "python": PYTHON_MILL}.items():
        run(PROGRAM, "record", "-o", f"{name}.rply", "--ticks", "10", "--model", model)


def place(file, comment):
    lines = (HERE / file).read_text().splitlines()
    number = next(number for number, line in enumerate(lines, 1)
                  if re.search(rf"(/\*|//|#) {comment}\b", line))
    return f"{file}:{number}"


def living_processes():
    found = []
    for each in Path("/proc").glob("[0-9]*"):
        try:
            if f"DEBUG_TEST={FOLDER.name}\0".encode() in (each / "environ").read_bytes():
                found.append(int(each.name))
        except OSError:
            pass
    return found


class Case(unittest.TestCase):
    def debug(self, file, model, *options, typed="", fault="", status=0, program=PROGRAM):
        ran = subprocess.run([program, "debug", file, "--model", model, *options], input=typed,
                             cwd=FOLDER.name, env=environment(fault), text=True, timeout=PATIENCE,
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(ran.returncode, status, ran.stdout)
        self.assertNotIn("gdb.error", ran.stdout)
        return ran.stdout

    def assert_in_order(self, output, *parts):
        position = 0
        for part in parts:
            position = output.find(part, position)
            self.assertGreaterEqual(position, 0, f"{part!r} is missing or early in:\n{output}")
            position += len(part)

    def tearDown(self):
        deadline = time.monotonic() + 20
        while living_processes() and time.monotonic() < deadline:
            time.sleep(0.02)
        left = living_processes()
        for process in left:
            os.kill(process, signal.SIGKILL)
        self.assertEqual(left, [])


class Gdb(Case):
    def test_stops_in_the_step_of_the_tick_that_fails(self):
        wrapped = "exec:cd . && env A=1 sh -c './mill; true'"
        for model in ("./mill.so", "exec:./mill", wrapped, f"exec:{PROGRAM} host --model ./mill.so"):
            with self.subTest(model):
                output = self.debug("mill.rply", model, fault="sum",
                                    typed="p tick->number\np mill.grain\nbt\nquit\n")
                self.assert_in_order(output, "diverged at tick 7", "start of tick 7", "#0  step (",
                                     "mill.c:", "pour(1);", "$1 = 7", "$2 = -79", "step (")
                self.assertNotIn("replay::", output)

    def test_finds_the_step_of_a_class(self):
        for program, model in ((PROGRAM, KILN_PLUGIN), (KILN_PROGRAM, "kiln")):
            with self.subTest(model):
                output = self.debug("kiln.rply", model, "--at", "3", typed="p heat\n", program=program)
                self.assert_in_order(output, "Kiln::step (", place("kiln.cpp", "heats"), "$1 = 3039")

    def test_finds_a_step_that_is_a_lambda(self):
        for compiler in filter(shutil.which, ("g++", "clang++")):
            for level in ("-O0", "-O2"):
                with self.subTest(compiler=compiler, level=level):
                    run(compiler, level, "-g", "-shared", "-fPIC", "-o", "forge.so", HERE / "forge.cpp",
                        "-I", SOURCE / "libreplay/include")
                    run(PROGRAM, "record", "-o", "forge.rply", "--force", "--ticks", "10", "--model",
                        "./forge.so")
                    output = self.debug("forge.rply", "./forge.so", "--at", "5",
                                        typed="p worked\ntick\np worked\np tick->number\n")
                    self.assert_in_order(output, "start of tick 5", "$1 = 5", "start of tick 6", "$2 = 6")
                    if level == "-O0":
                        self.assertIn("$3 = 6", output)
                    output = self.debug("forge.rply", "./forge.so", "--at", "5", "--field", "iron")
                    self.assert_in_order(output, "New value = 8008", place("forge.cpp", "reads"))

    def test_fails_if_the_game_was_never_stopped(self):
        Path(FOLDER.name, "deaf.py").write_text(
            "def ignore_breakpoints(event):\n"
            "    replay_session.tick = lambda: -1\n"
            "gdb.events.cont.connect(ignore_breakpoints)\n")
        output = self.debug("mill.rply", "./mill.so", "--at", "5", "--gdb", "gdb -ix deaf.py", status=2)
        self.assert_in_order(output, "gdb never stopped", "--wait")

    def test_goes_from_write_to_write(self):
        output = self.debug("mill.rply", "./mill.so", "--field", "grain", fault="sum",
                            typed="continue\ncontinue\n")
        pours = place("mill.c", "pours")
        self.assert_in_order(output, "Old value = -79", "New value = -78", "Tick 7 has written grain",
                             pours, "Old value = -78", "New value = -58", "Tick 7 has", pours,
                             "New value = -57", "Tick 8 has")

    def test_shows_a_float_a_new_object_and_a_field_that_is_not_described(self):
        output = self.debug("mill.rply", "./mill.so", "--at", "2", "--field", "speed")
        self.assert_in_order(output, "Old value = 1\n", "New value = 1.5\n")
        output = self.debug("mill.rply", "exec:./mill", "--at", "7", "--field", "sacks[id=5].weight",
                            typed="continue\n")
        self.assert_in_order(output, "New value = 40", place("mill.c", "fills"))
        self.assertLessEqual(output.count("the wheel creaks\n"), 1)
        output = self.debug("kiln.rply", KILN_PLUGIN, "--at", "3", "--field", "heat")
        self.assert_in_order(output, "Old value = 3039", "New value = 4052", place("kiln.cpp", "heats"))

    def test_watches_the_parts_of_an_object_that_change(self):
        output = self.debug("mill.rply", "./mill.so", "--at", "8", "--field", "sacks[id=5]")
        self.assert_in_order(output, "only 4 are", "New value = 39", "has written sacks[id=5].weight")

    def test_watches_without_the_processors_help(self):
        output = self.debug("mill.rply", "./mill.so", "--at", "7", "--field", "grain", "--gdb",
                            "gdb -iex 'set can-use-hw-watchpoints 0'")
        self.assert_in_order(output, "That is slow", "New value = -78")

    def test_a_field_that_cannot_be_waited_for_stops_at_the_start_of_the_tick(self):
        output = self.debug("mill.rply", "./mill.so", "--at", "7", "--field", "stones")
        self.assert_in_order(output, "tick 7 leaves stones as it was", "start of tick 7", "#0  step")
        output = self.debug("kiln.rply", KILN_PLUGIN, "--at", "3", "--field", "fuel")
        self.assert_in_order(output, "fuel", "cannot be watched", "start of tick 3", "Kiln::step")

    def test_continues_to_a_crash_an_exception_or_the_end(self):
        output = self.debug("mill.rply", "./mill.so", fault="crash", typed="continue\n" * 3)
        self.assert_in_order(output, "start of tick 7", "SIGSEGV", place("mill.c", "crashes"),
                             "terminated with signal SIGSEGV")
        self.assertNotIn("replay: stack", output)
        output = self.debug("mill.rply", "./mill.so", fault="start", typed="continue\n")
        self.assert_in_order(output, "the game's start", "#0  start (", "SIGABRT")
        output = self.debug("kiln.rply", KILN_PLUGIN, fault="1", typed="catch throw\nc\nbt\ndelete\nc\n")
        self.assert_in_order(output, "start of tick 7", place("kiln.cpp", "cracks"), "has cracked")
        output = self.debug("mill.rply", "exec:./mill", "--at", "5", typed="continue\n")
        self.assert_in_order(output, "the wheel creaks", "the replay has ended, after tick 9")

    def test_goes_to_a_later_tick_and_takes_arguments(self):
        output = self.debug("mill.rply", "./mill.so", "--at", "1", "--gdb",
                            "gdb -batch -ex tick -ex 'tick 6' -ex 'tick 6' -ex run -ex 'p mill.grain'")
        self.assert_in_order(output, "start of tick 1", "start of tick 2", "start of tick 6",
                             "a tick after 6", "Only Replay can start", "$1 = -82")

    def test_says_what_a_stripped_or_threaded_game_lacks(self):
        output = self.debug("mill.rply", "./stripped.so", "--at", "7", "--field", "grain")
        self.assert_in_order(output, "stripped.so has no debug information", "-g", "New value = -78")
        output = self.debug("mill.rply", "./mill.so", "--at", "7", "--field", "grain", fault="thread")
        self.assert_in_order(output, "has 2 threads", "New value = -78")

    def test_names_stay_text(self):
        name = "a b'\"$(touch hit)`touch hit`\nshell touch hit\n"
        for old, new in (("mill.so", f"{name}.so"), ("mill.rply", f"{name}.rply")):
            os.link(Path(FOLDER.name, old), Path(FOLDER.name, new))
        self.assertIn("#0  step", self.debug(f"{name}.rply", f"./{name}.so", "--at", "7"))
        self.debug("mill.rply", "./mill.so", "--at", "7", "--field", name, status=2)
        self.assertFalse(Path(FOLDER.name, "hit").exists())


class Pdb(Case):
    def test_stops_in_the_step_of_the_tick_that_fails(self):
        output = self.debug("python.rply", PYTHON_MILL + "; true", fault="sum",
                            typed="p self.grain\nwhere\ntick\np self.grain\nrun\ncontinue")
        self.assert_in_order(output, "start of tick 7", "step()", "# steps", "-79", "# steps",
                             "the wheel creaks", "start of tick 8", "-58", "Only Replay", "has ended")
        self.assertNotIn("libreplay/", output)

    def test_stepping_stays_in_the_game(self):
        output = self.debug("python.rply", PYTHON_MILL, "--at", "1", typed="step\n" * 40)
        self.assert_in_order(output, "# steps", "# pours", "state()", "# steps")
        self.assertEqual(set(re.findall(r"> \S*/(\w+\.py)\(", output)), {"mill.py"})

    def test_goes_from_write_to_write(self):
        output = self.debug("python.rply", PYTHON_MILL, "--field", "grain", fault="sum",
                            typed="p amount\ncontinue\np amount\ncontinue\n")
        pours = place("mill.py", "pours")
        self.assert_in_order(output, "Tick 7 has written grain", pours, "Old value = -79",
                             "New value = -78", "(Pdb) 1\n", pours, "New value = -58", "(Pdb) 20\n",
                             "Tick 8 has written", "New value = -57")
        output = self.debug("python.rply", PYTHON_MILL, "--at", "7", "--field", "stones")
        self.assert_in_order(output, "leaves stones as it was", "start of tick 7", "# steps")

    def test_stops_at_a_breakpoint_and_at_an_exception(self):
        output = self.debug("python.rply", PYTHON_MILL, "--at", "2", fault="crash",
                            typed="break self.go_wrong\ncontinue\np self.ticks\ncontinue\np self.stones\n")
        self.assert_in_order(output, "go_wrong()", "(Pdb) 7\n", "ZeroDivisionError", "# crashes",
                             "(Pdb) 2\n")
        output = self.debug("python.rply", PYTHON_MILL, fault="start", typed="continue\n")
        self.assert_in_order(output, "the game's start", "start()")


class Refusals(Case):
    def test_each_has_its_remedy(self):
        Path(FOLDER.name, "refused-gdb").write_text("#!/bin/sh\nexit 1\n")
        Path(FOLDER.name, "refused-gdb").chmod(0o700)
        for options, parts in (
                ([], ["no tick of it fails", "--at"]),
                (["--at", "10"], ["outside the replay", "choose 0 to 9"]),
                (["--at", "7", "--field", "grian"], ["no field grian", 'did you mean "grain"?']),
                (["--at", "8", "--field", "sacks[0].wieght"], ['did you mean "weight"?']),
                (["--at", "8", "--field", "sacks[3].weight"], ["no field", "replay state"]),
                (["--at", "7", "--gdb", "no-such-gdb"], ["gdb was not found", "--wait"]),
                (["--at", "7", "--gdb", "./refused-gdb"], ["did not attach", "ptrace_scope"])):
            with self.subTest(options):
                self.assert_in_order(self.debug("mill.rply", "./mill.so", *options, status=2), *parts)
        self.assertIn("as a file", self.debug("-", "./mill.so", status=2))

    def test_a_game_that_fails_before_the_tick_is_still_timed(self):
        output = self.debug("mill.rply", "./mill.so", "--at", "9", "--timeout", "0.5", fault="hang",
                            status=1)
        self.assert_in_order(output, "tick 7", "does not reach tick 9")


class Terminal(Case):
    def begin(self, file, model, *options, fault=""):
        self.screen, self.device = os.openpty()
        self.addCleanup(os.close, self.screen)
        self.addCleanup(os.close, self.device)
        self.settings, self.unread = termios.tcgetattr(self.device), ""
        self.replay = subprocess.Popen(
            [PROGRAM, "debug", file, "--model", model, *options], cwd=FOLDER.name,
            env=environment(fault), stdin=self.device, stdout=self.device, stderr=self.device,
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        self.addCleanup(self.replay.wait)
        self.addCleanup(self.replay.kill)

    def await_text(self, pattern):
        while not (found := re.search(pattern, self.unread, re.DOTALL)):
            self.assertTrue(select.select([self.screen], [], [], PATIENCE)[0], self.unread)
            self.unread += os.read(self.screen, 4096).decode(errors="replace")
        self.unread = self.unread[found.end():]
        return found

    def type(self, keys):
        os.write(self.screen, keys.encode())

    def assert_ends_with(self, status):
        self.assertEqual(self.replay.wait(PATIENCE), status)
        self.assertEqual(termios.tcgetattr(self.device), self.settings)

    def test_ctrl_c_interrupts_a_hang_and_no_time_limit_applies(self):
        for file, model, fault, function in (
                ("mill.rply", "./mill.so", "hang", "step"), ("mill.rply", "exec:./mill", "hang", "step"),
                ("python.rply", PYTHON_MILL, "hang", "go_wrong"),
                ("python.rply", PYTHON_MILL, "wait", "go_wrong")):
            with self.subTest(model=model, fault=fault):
                self.begin(file, model, "--timeout", "0.5", fault=fault)
                self.await_text(r"start of tick 7.*\([gP]db\) ")
                self.type("\x03")
                self.await_text(r"(Quit|KeyboardInterrupt).*\([gP]db\) ")
                self.type("continue\n")
                self.await_text("the wheel creaks")
                time.sleep(1)
                self.type("\x03")
                self.await_text(r"(SIGINT|interrupted).*\([gP]db\) ")
                self.type("where\n")
                self.await_text(function + r".*\([gP]db\) ")
                self.type("\x04")
                self.assert_ends_with(0)

    def test_a_signal_leaves_nothing_behind(self):
        for file, model in (("mill.rply", "exec:./mill; true"), ("python.rply", PYTHON_MILL)):
            for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
                with self.subTest(model=model, signal=number):
                    self.begin(file, model, "--at", "7", fault="hang")
                    self.await_text(r"\([gP]db\) ")
                    self.replay.send_signal(number)
                    if number != signal.SIGKILL:
                        self.assert_ends_with(-number)
                    self.tearDown()

    def test_waits_for_the_users_own_debugger(self):
        self.begin("mill.rply", "exec:./mill; true", "--at", "7", "--wait")
        process = self.await_text(r"before tick 7, in process (\d+)\..*Enter")[1]
        attached = subprocess.run(["gdb", "-nx", "-batch", "-p", process, "-ex", "p mill.grain"],
                                  capture_output=True, text=True)
        self.assertIn("$1 = -79", attached.stdout)
        self.type("\n")
        self.await_text("the wheel creaks.*has ended")
        self.assert_ends_with(0)

    def test_waits_by_itself_where_no_debugger_fits(self):
        example = shlex.quote(str(SOURCE / "tools/examples/python/tiles.py"))
        raw = f"exec:{sys.executable} -B {example}"
        run(PROGRAM, "record", "-o", "raw.rply", "--ticks", "10", "--model", raw)
        self.begin("raw.rply", raw, "--at", "7")
        process = self.await_text(r"attach your own.*in process (\d+) \(python.*Enter")[1]
        self.assertIn("tiles.py", Path(f"/proc/{process}/cmdline").read_text())
        self.type("\x03")
        self.assert_ends_with(-signal.SIGINT)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[5:])
