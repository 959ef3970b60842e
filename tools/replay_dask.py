#!/usr/bin/python3
"""Runs `replay verify` or `replay convert` over a Dask cluster, a task for each replay.

It prints what `--json` would, a line for each replay in input order, and exits as `replay` does.
Every worker needs the program, the game and the replays at the same paths as this machine.

  replay_dask.py tcp://HOST:8786 verify replays/ -- --model ./game.so | replay verify --merge -
  replay_dask.py tcp://HOST:8786 convert demos/ --out-dir out --format rply -- --compression max

What follows `--` goes to the program.
"""

# Dask's client has no annotations of its own.
# mypy: allow-untyped-calls

import argparse
import asyncio
import base64
import collections
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from distributed import Client, Future, KilledWorker

TROUBLE = 2
WORST_FIRST = (TROUBLE, 1, 3, 0)
MOST_PENDING = 10_000
FOR_A_WHOLE_RUN = (
    "--junit", "--github", "--bisect", "--fail-fast", "--shard", "--merge", "--list",
    "--files-from", "--dry-run",
)  # fmt: skip
MERGE = "leave it out; for a report, pipe the results into `replay verify --merge -`"


class Result(NamedTuple):
    status: int
    line: str


class Task(NamedTuple):
    file: str
    command: list[str]
    output: str = ""


def failure(file: str, cause: str) -> Result:
    return Result(TROUBLE, json.dumps({"file": file, "error": cause}, separators=(",", ":")))


def run(command: list[str], folder: str, output: str) -> tuple[int, bytes, bytes]:
    """Runs on a worker, and again if that dies, so it must be harmless to repeat."""
    try:
        os.makedirs(os.path.join(folder, os.path.dirname(output)), exist_ok=True)
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    except OSError as error:
        # If it were raised, it could not be told from the loss of the scheduler.
        return TROUBLE, b"", f"no worker could run it: {error}".encode(errors="replace")
    return done.returncode, done.stdout, done.stderr


def result_of(file: str, future: Future) -> Result:
    try:
        status, printed, said = future.result()
    except KilledWorker as error:
        return failure(file, f"no worker could run it: {error}")
    if status in WORST_FIRST and printed.count(b"\n") == 1:
        return Result(status, printed.decode().rstrip("\n"))
    return failure(file, said.decode(errors="replace").strip() or f"it ended with status {status}")


def ask(command: list[str]) -> list[str]:
    """Runs `replay` here and returns its lines. Only it knows which files are replays."""
    done = subprocess.run(command, capture_output=True, check=False)
    if not done.stdout or done.returncode not in WORST_FIRST:
        sys.stderr.buffer.write(done.stderr)
        sys.exit(TROUBLE)
    return done.stdout.decode().split("\n")[:-1]


def path_in(result: dict[str, str], key: str) -> str:
    """Reads a path. One that is not UTF-8 comes as base64 in a second member."""
    exact = result.get(key + "Base64")
    return os.fsdecode(base64.b64decode(exact)) if exact else result[key]


def plan_verify(given: argparse.Namespace, options: list[str]) -> list[Task | Result]:
    verify = [given.program, "verify", "--json", *options]
    listed = ask([*verify, "--list", "--", *given.paths])
    files = (path_in(json.loads(line), "file") for line in listed)
    return [Task(file, [*verify, "--", file]) for file in files]


def plan_convert(given: argparse.Namespace, options: list[str]) -> list[Task | Result]:
    convert = [given.program, "convert", "--json", "--format", given.format]
    # The dry run decides which outputs may be replaced. A task that is retried must be able to
    # replace the output of its first try.
    each = [*convert, *(word for word in options if word not in ("--force", "--skip-existing"))]
    plan: list[Task | Result] = []
    dry_run = [*convert, *options, "--dry-run", "--out-dir", given.out_dir]
    for line in ask([*dry_run, "--", *given.paths]):
        job = json.loads(line)
        if job.get("status") == "planned":
            file, output = path_in(job, "file"), path_in(job, "output")
            plan.append(Task(file, [*each, "--force", "--output", output, "--", file], output))
        else:
            plan.append(Result(TROUBLE if "error" in job else 0, line))
    return plan


def in_order(client: Client, plan: Iterable[Task | Result]) -> Iterator[Result]:
    pending: collections.deque[tuple[str, Future] | Result] = collections.deque()

    def oldest() -> Result:
        entry = pending.popleft()
        return entry if isinstance(entry, Result) else result_of(*entry)

    for entry in plan:
        if isinstance(entry, Task):
            future = client.submit(run, entry.command, os.getcwd(), entry.output, pure=False)
            pending.append((entry.file, future))
        else:
            pending.append(entry)
        if len(pending) > MOST_PENDING:
            yield oldest()
    while pending:
        yield oldest()


def with_place(line: str, position: int, size: int) -> str:
    """Adds the member by which `--merge` tells that a run was cut short."""
    return f'{line.removesuffix("}")},"run":{{"position":{position},"size":{size}}}}}'


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("scheduler", help="its address, such as tcp://HOST:8786")
    subcommands = parser.add_subparsers(dest="subcommand", required=True)
    verify = subcommands.add_parser("verify")
    verify.set_defaults(plan=plan_verify)
    convert = subcommands.add_parser("convert")
    convert.set_defaults(plan=plan_convert)
    convert.add_argument("--out-dir", required=True)
    convert.add_argument("--format", required=True)
    for subcommand in (verify, convert):
        subcommand.add_argument("paths", nargs="+", metavar="PATH", help="replays, or folders")
        subcommand.add_argument("--program", default="replay", help="default: replay")
    return parser.parse_args(words)


def main(words: list[str]) -> int:
    split = words.index("--") if "--" in words else len(words)
    given, options = parse(words[:split]), words[split + 1 :]
    try:
        for word in options:
            if word.partition("=")[0] in FOR_A_WHOLE_RUN:
                raise ValueError(f"{word} is about a whole run, and a task is one replay; {MERGE}")
        plan = given.plan(given, options)
        statuses = {0}
        with Client(given.scheduler, timeout="10s") as client:
            if not client.nthreads():
                print("replay_dask.py: waiting for a worker", file=sys.stderr)
            for position, result in enumerate(in_order(client, plan)):
                is_verify = given.subcommand == "verify"
                line = with_place(result.line, position, len(plan)) if is_verify else result.line
                print(line, flush=True)
                statuses.add(result.status)
    except (OSError, ValueError) as error:
        print(f"replay_dask.py: {error}", file=sys.stderr)
        return TROUBLE
    except (Exception, asyncio.CancelledError) as error:
        # What Dask raises when its scheduler ends depends on the moment, and may be a TypeError.
        cause = f"the scheduler is gone ({error!r}); start it and run this again"
        print(f"replay_dask.py: {cause}", file=sys.stderr)
        return TROUBLE
    return min(statuses, key=WORST_FIRST.index)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
