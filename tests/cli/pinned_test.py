"""Scripts depend on --json and on the exit statuses, so pinned.txt holds both for each subcommand.

Usage: pinned_test.py FAULTY_GAME [--update]
"""

import difflib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

PINNED = Path(__file__).with_name("pinned.txt")
# Prose may be reworded. Times and sizes differ between runs, or between versions of zstd.
PROSE = {"cause", "error", "reason", "finding"}
VARYING = {"notes", "stack", "seconds", "bytes", "offset"}
# What tracing finds depends on the system, and on how the game was compiled.
TRACED = {"leads", "notes", "group"}


def is_loose(key, value):
    return key in VARYING or (key in PROSE and " " in str(value))


def pinned_part(value):
    if isinstance(value, dict):
        if "stack" in value and "group" in value:  # Its frames depend on the compiler.
            value["group"] = value["group"].partition(" in ")[0]
        return {key: "…" if is_loose(key, each) else pinned_part(each)
                for key, each in value.items()
                if not (key in TRACED and "betweenBuilds" in value)}
    return [pinned_part(each) for each in value] if isinstance(value, list) else value


def transcript(program, commands):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bin").mkdir()
        Path(folder, "bin", "replay").symlink_to(program)
        for command in commands:
            ran = subprocess.run(["sh", "-c", "PATH=$PWD/bin:$PATH; " + command], cwd=folder,
                                 capture_output=True, text=True, check=False)
            yield "$ " + command
            for line in ran.stdout.splitlines() if "--json" in command else []:
                yield json.dumps(pinned_part(json.loads(line)), ensure_ascii=False,
                                 separators=(",", ":"))
            if ran.returncode != 0:
                yield f"exit {ran.returncode}"


expected = PINNED.read_text().splitlines()
actual = list(transcript(Path(sys.argv[1]).resolve(),
                         [line[2:] for line in expected if line.startswith("$ ")]))
if "--update" in sys.argv:
    PINNED.write_text("\n".join(actual) + "\n")
elif actual != expected:
    sys.exit("\n".join(difflib.unified_diff(expected, actual, "pinned", "now", lineterm="")))
