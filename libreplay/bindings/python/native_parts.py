"""Finds or builds what a wheel carries besides Python: the `replay` program and its library."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
# The top of a checkout, if this is libreplay/bindings/python there.
SOURCE = HERE.parent.parent.parent
PACKAGES = SOURCE / "tools/scripts/packages.txt"


class NativeParts(NamedTuple):
    program: Path
    library: Path
    release: Path | None = None
    """The top of the release that they are from."""


def has_source() -> bool:
    return PACKAGES.is_file()


def in_release(top: Path) -> NativeParts | None:
    """`top` is an unpacked archive, or the prefix of an installation."""
    for program, library in (("bin/replay", "lib*/libreplay_c.so.1"),
                             ("bin/replay", "lib/*/libreplay_c.so.1"),
                             ("bin/replay.exe", "bin/replay_c.dll")):
        if (top / program).is_file() and (found := sorted(top.glob(library))):
            return NativeParts(top / program, found[0], top)
    return None


def missing_packages() -> list[str]:
    """Debian's names for what a build needs, less those that are known to be installed."""
    lines = [line.split() for line in PACKAGES.read_text("utf-8").splitlines()]
    names = [name for line in lines if line[:1] == ["build"] for name in line[1:]]
    installed = ["ccache", "ninja-build"] if shutil.which("make") else ["ccache"]
    if shutil.which("dpkg-query"):
        listed = subprocess.run(["dpkg-query", "--show", "--showformat",
                                 "${db:Status-Status} ${Package}\n", *names],
                                capture_output=True, text=True, check=False).stdout
        installed += [line.split()[1] for line in listed.splitlines()
                      if line.startswith("installed ")]
    return [name for name in names if name not in installed]


def refusal(cause: str) -> SystemExit:
    """pip shows an exit's message with no traceback."""
    names = " ".join(missing_packages())
    if not names:
        remedy = "Its packages are all installed, so see the messages above"
    elif shutil.which("apt-get"):
        remedy = f"Install what is missing, and try again:\n\n    sudo apt-get install {names}\n"
    else:
        remedy = f"Install this system's counterparts of these Debian packages:\n\n    {names}\n"
    return SystemExit(f"\nlibreplay is built from C++ here, and {cause}. {remedy}\n"
                      "A release's wheel needs no build.")


def build() -> NativeParts:
    """CMAKE_ARGS may add options. A second build in one checkout does only what has changed."""
    if sys.platform != "linux":
        raise SystemExit("libreplay can be built from its source only on Linux; on Windows, "
                         "install the wheel of a release, which tools/dist makes")
    if not shutil.which("cmake"):
        raise refusal("there is no cmake")
    folder = SOURCE / "build-python"
    configure = ["cmake", "-S", str(SOURCE), "-B", str(folder), "-DREPLAY_BUILD_TESTS=OFF"]
    if shutil.which("ninja") and not (folder / "CMakeCache.txt").exists():
        configure.append("-GNinja")
    if subprocess.call(configure + shlex.split(os.environ.get("CMAKE_ARGS", ""))) != 0:
        # The cache would remember a compiler or a library as missing.
        (folder / "CMakeCache.txt").unlink(missing_ok=True)
        raise refusal("CMake did not find all that it needs")
    # A compiler may take a gigabyte and a half.
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 30
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(
        max(1, min(len(os.sched_getaffinity(0)), gigabytes * 2 // 3)))
    if subprocess.call(["cmake", "--build", str(folder), "--parallel", jobs,
                        "--target", "replay", "replay_c"]) != 0:
        raise refusal("the build failed")
    return NativeParts(folder / "bin/replay", folder / "libreplay/libreplay_c.so.1")


def find_or_build() -> NativeParts:
    if has_source():
        return build()
    # This folder is bindings/python in an archive, and share/replay/bindings/python in a prefix.
    for top in list(HERE.parents)[1:4:2]:
        if parts := in_release(top):
            return parts
    raise SystemExit(f"{HERE} is apart from Replay's source and from its program; install it from "
                     "a whole checkout or an unpacked archive, or install a release's wheel")
