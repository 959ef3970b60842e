"""Times the report page of two hours of the colony against that of two minutes, in each browser.
Also times `report` against `verify` on a large colony.

Usage: report_page.py PROGRAM quick|full FOLDER TICKS REPEATS
"""

import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Literal

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))
from browser import Browser

TICKS_A_MINUTE = 20 * 60
# The page is busy until every part shows the cursor's tick. Reading a size then makes the browser
# lay it out, so that is timed too.
MILLISECONDS_UNTIL_SHOWN = """new Promise((resolve) => {
  const start = %s;
  const check = () => document.body.ariaBusy === "false" && document.body.offsetHeight &&
    resolve(performance.now() - start);
  new MutationObserver(check).observe(document.body, {attributes: true});
  check();
})"""
MOVE_CURSOR = """((slider) => {
  const now = performance.now();
  slider.value = %d;
  slider.dispatchEvent(new Event("input"));
  return now;
})(document.querySelector("#scrubber"))"""


def show(name: str, value: float, remark: str = "") -> None:
    print(f"{name}\t{value}\t{remark}")


def write_page(program: str, page: Path, ticks: int) -> float:
    """Returns the seconds that `report` took."""
    replay = page.with_suffix(".rply")
    subprocess.run([program, "record", "-o", replay, "--ticks", str(ticks), "--ai", "2"],
                   check=True, capture_output=True)
    start = time.perf_counter()
    subprocess.run([program, "report", replay, "-o", page], check=True, capture_output=True)
    return time.perf_counter() - start


def cost_of(*command: str | Path) -> tuple[float, float]:
    """Returns the CPU seconds of a command with its workers, and the MiB of the largest."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def time_large_report(program: str, folder: Path, ticks: int, repeats: int) -> None:
    replay = folder / "large.rply"
    subprocess.run([program, "record", "-o", replay, "--ticks", str(ticks), "--ai", "2",
                    "--workers", "1000"], check=True, capture_output=True)
    rounds = [(cost_of(program, "verify", replay),
               cost_of(program, "report", replay, "-o", folder / "large.html", "--force"))
              for _ in range(repeats)]
    show("report on 30 minutes of 1,000 workers, times a verify",
         statistics.median(report[0] / verify[0] for verify, report in rounds),
         "CPU time; target: 3 or less")
    show("its peak memory", max(report[1] for _, report in rounds), "MiB")


def time_page(browser: Browser, page: Path, ticks: int, rng: random.Random) -> tuple[float, float]:
    """Returns the milliseconds to open it, and the mean of those to reach ten random ticks."""
    browser.open(page.resolve().as_uri())
    browser.evaluate(MILLISECONDS_UNTIL_SHOWN % 0)
    opening = browser.evaluate('performance.getEntriesByName("shown")[0].startTime')
    seeks = [browser.evaluate(MILLISECONDS_UNTIL_SHOWN % (MOVE_CURSOR % rng.randrange(ticks)))
             for _ in range(10)]
    return opening, statistics.mean(seeks)


def main(program: str, is_quick: bool, folder: Path, repeats: int) -> None:
    lengths = [20, 200] if is_quick else [2 * TICKS_A_MINUTE, 120 * TICKS_A_MINUTE]
    pages = [folder / "short.html", folder / "long.html"]
    seconds = [write_page(program, page, ticks) for page, ticks in zip(pages, lengths)]
    show("the page of two minutes", pages[0].stat().st_size / 1e6, "MB")
    show("the page of two hours", pages[1].stat().st_size / 1e6, "MB; target: under 5")
    show("writing the page of two hours", seconds[1], "s")
    time_large_report(program, folder, 10 if is_quick else 30 * TICKS_A_MINUTE, repeats)

    names: list[Literal["chromium", "firefox"]] = ["chromium", "firefox"]
    for name in names[:1] if is_quick else names:
        rng = random.Random(1)
        with Browser(name) as browser:
            rounds = [[time_page(browser, page, ticks, rng) for page, ticks in zip(pages, lengths)]
                      for _ in range(repeats)]
        for column, action in enumerate(["open", "seek"]):
            short, long = (statistics.median(each[length][column] for each in rounds)
                           for length in (0, 1))
            show(f"{name}: {action} two minutes", short, "ms")
            show(f"{name}: {action} two hours, times that", long / short, "target: 2 or less")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2] == "quick", Path(sys.argv[3]), int(sys.argv[5]))
