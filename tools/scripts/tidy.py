"""Runs clang-tidy on the files that standard input names, as a build compiles them.

Usage: tidy.py BUILD [OPTION...]

Parsing headers is nearly all of the work. So the files of one layer are checked as one unit, as a
unity build compiles them.
"""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

LAYERS_HEADERS = "replay_library_headers.dir/cmake_pch"
# No unity build has the benchmark, so its files may use the same names.
BENCHMARK = "replay_bench.dir"


def prepare(build: Path) -> dict[str, str]:
    """Writes the commands for clang-tidy. Returns the flags of each file of a layer."""
    entries = json.loads((build / "compile_commands.json").read_text())
    flags = {entry["file"]: entry["command"].rpartition(" -o ")[0]
             for entry in entries
             if LAYERS_HEADERS in entry["command"] and BENCHMARK not in entry["command"]}
    for entry in entries:
        # clang-tidy cannot read GCC's precompiled headers.
        entry["command"] = re.sub(r" -include \S*cmake_pch\.hxx| -Wa,\S*", "", entry["command"])
    (build / "tidy").mkdir(exist_ok=True)
    (build / "tidy/compile_commands.json").write_text(json.dumps(entries))
    return flags


def check(build: Path, options: list[str], unit: list[str]) -> bool:
    included = [str(Path(__file__).resolve().with_name("tidy_prelude.h")), *unit[:-1]]
    # Version 22 skips the system headers, where Debian's default version spends most of its time.
    # It would call GCC 12's own std::stable_sort deprecated. The build checks our code for that.
    ran = subprocess.run(
        ["clang-tidy-22", "-p", str(build / "tidy"), "--quiet", *options,
         "--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-Wno-deprecated-declarations",
         *(f"--extra-arg=-include{each}" for each in included), unit[-1]],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    print(re.sub(r"(?m)^\d+ warnings? generated\.\n", "", ran.stdout), end="", flush=True)
    return ran.returncode == 0


def main() -> int:
    build, options = Path(sys.argv[1]), sys.argv[2:]
    files = [os.path.abspath(name) for name in sys.stdin.read().splitlines()]
    flags = prepare(build) if files else {}
    units: dict[str, list[str]] = {}
    for file in files:
        units.setdefault(flags.get(file, file), []).append(file)
    with ThreadPoolExecutor(int(os.environ.get("JOBS", len(os.sched_getaffinity(0))))) as pool:
        passed = list(pool.map(lambda unit: check(build, options, unit), units.values()))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
