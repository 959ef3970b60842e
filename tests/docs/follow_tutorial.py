"""`follow_tutorial.py PAGE` does what a tutorial tells its reader to, in the current folder.

A block of code is saved as the file that the text before it names last, as in "as `play.py`:". A
`diff` block is applied to that file. In a `console` block each line that starts with "$ " is run.
It must exit 0 unless it ends in "# exits N", and print just the lines that follow it, in which "…"
stands for any text. `sh` blocks are the installation, which is left to the caller.
"""
import re
import subprocess
import sys
from pathlib import Path


def file_named_by(text):
    name = re.search(r"`([\w.]+)`:\s*\Z", text)
    if not name:
        sys.exit(f"This text does not name a file for the block after it:\n{text}")
    return Path(name[1])


def apply_diff(file, diff):
    lines = diff.splitlines(keepends=True)
    before = "".join(line[1:] for line in lines if line[0] != "+")
    after = "".join(line[1:] for line in lines if line[0] != "-")
    text = file.read_text(encoding="utf-8")
    if text.count(before) != 1:
        sys.exit(f"{file} does not hold these lines exactly once:\n{before}")
    file.write_text(text.replace(before, after), encoding="utf-8")


def run(command, expected):
    print("$", command, flush=True)
    ran = subprocess.run(["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL,
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    status = re.search(r"# exits (\d)$", command)
    if ran.returncode != (int(status[1]) if status else 0):
        sys.exit(f"That exited with {ran.returncode}:\n{ran.stdout}")
    pattern = ".*".join(re.escape(part) for part in expected.rstrip().split("…"))
    # A debugger's prompt ends in a space, and not in a line feed.
    if not re.fullmatch(pattern, ran.stdout.rstrip(), re.DOTALL):
        sys.exit(f"The page shows:\n{expected}\nBut that printed:\n{ran.stdout}")


def follow(page):
    commands = 0
    blocks = re.findall(r"(.*?)^```(\w*)\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)
    for text, language, block in blocks:
        if language == "console":
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                run(*step.split("\n", 1))
                commands += 1
        elif language == "diff":
            apply_diff(file_named_by(text), block)
        elif language != "sh":
            file_named_by(text).write_text(block, encoding="utf-8")
    if commands == 0:
        sys.exit("The page has no commands.")


follow(Path(sys.argv[1]).read_text(encoding="utf-8"))
