"""pip's build backend, and the command with which tools/dist makes a wheel of a release."""

from __future__ import annotations

import argparse
import base64
import hashlib
import re
import sysconfig
import tarfile
import zipfile
from io import BytesIO
from pathlib import Path

import native_parts
from native_parts import HERE, SOURCE, NativeParts

NAME = "libreplay"
VERSION = re.findall(r'__version__ = "(.*)"', (HERE / NAME / "__init__.py").read_text("utf-8"))[0]
INFO = f"{NAME}-{VERSION}.dist-info"
PROGRAMS = f"{NAME}-{VERSION}.data/scripts"
METADATA = f"""Metadata-Version: 2.1
Name: {NAME}
Version: {VERSION}
Summary: Record, read and verify replays of deterministic games
License: MIT
Requires-Python: >=3.9
""".encode()


def package_files() -> dict[str, bytes]:
    paths = sorted((HERE / NAME).glob("*.py")) + [HERE / NAME / "py.typed"]
    return {f"{NAME}/{path.name}": path.read_bytes() for path in paths}


def native_files(parts: NativeParts, library_folder: str) -> dict[str, bytes]:
    files = {f"{PROGRAMS}/{parts.program.name}": parts.program.read_bytes(),
             f"{library_folder}/{parts.library.name}": parts.library.read_bytes()}
    top = parts.release or SOURCE
    for path in [top / "LICENSE", top / "share/doc/replay/LICENSE", *sorted(top.glob("licences/*"))]:
        if path.is_file():
            files[f"{INFO}/licenses/{path.name}"] = path.read_bytes()
    # Schemas import this, and `replay convert --schema` looks for it there.
    if (standard := top / "include/capnp/c++.capnp").is_file():
        files[f"{NAME}-{VERSION}.data/data/share/replay/capnp/c++.capnp"] = standard.read_bytes()
    return files


def platform_of(parts: NativeParts) -> str:
    is_windows = parts.program.suffix == ".exe"
    return "win_amd64" if is_windows else re.sub(r"[-.]", "_", sysconfig.get_platform())


def write_wheel(folder: Path, files: dict[str, bytes], platform: str) -> str:
    files = {**files, f"{INFO}/METADATA": METADATA}
    files[f"{INFO}/WHEEL"] = (f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: false\n"
                              f"Tag: py3-none-{platform}\n").encode()
    record = ""
    for path, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        record += f"{path},sha256={digest},{len(data)}\n"
    files[f"{INFO}/RECORD"] = f"{record}{INFO}/RECORD,,\n".encode()

    name = f"{NAME}-{VERSION}-py3-none-{platform}.whl"
    with zipfile.ZipFile(folder / name, "w") as wheel:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)  # Its date is fixed, so the same input gives one wheel.
            entry.external_attr = (0o100755 if path.startswith(PROGRAMS) else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


def prepare_metadata_for_build_wheel(metadata_directory: str,
                                     config_settings: object = None) -> str:
    """Without this, pip would build everything just to learn the version."""
    Path(metadata_directory, INFO).mkdir(exist_ok=True)
    Path(metadata_directory, INFO, "METADATA").write_bytes(METADATA)
    return INFO


prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    parts = native_parts.find_or_build()
    files = {**package_files(), **native_files(parts, NAME)}
    return write_wheel(Path(wheel_directory), files, platform_of(parts))


def build_editable(wheel_directory: str, config_settings: object = None,
                   metadata_directory: object = None) -> str:
    """The Python files stay where they are. The program and the library are copied."""
    parts = native_parts.find_or_build()
    files = {f"{NAME}.pth": f"{HERE}\n".encode(), **native_files(parts, f"{NAME}.libs")}
    return write_wheel(Path(wheel_directory), files, platform_of(parts))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """It holds all that the build reads, laid out as in the checkout."""
    if not native_parts.has_source():
        raise SystemExit("a source package can be made only in a checkout; make a wheel instead")
    project = (HERE / "pyproject.toml").read_text("utf-8").replace(
        '["."]', f'["{HERE.relative_to(SOURCE).as_posix()}"]')
    top = f"{NAME}-{VERSION}"
    with tarfile.open(Path(sdist_directory, f"{top}.tar.gz"), "w:gz") as archive:
        for name in ("CMakeLists.txt", "LICENSE", "formats", "libreplay", "tools"):
            archive.add(SOURCE / name, f"{top}/{name}",
                        filter=lambda entry: None if "__pycache__" in entry.name else entry)
        for name, data in (("PKG-INFO", METADATA), ("pyproject.toml", project.encode())):
            entry = tarfile.TarInfo(f"{top}/{name}")
            entry.size = len(data)
            archive.addfile(entry, BytesIO(data))
    return f"{top}.tar.gz"


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds a wheel, and prints its path.")
    parser.add_argument("folder", type=Path, help="where to write it")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--release", type=Path, help="an unpacked archive, or an install prefix")
    source.add_argument("--library", type=Path, help="the libreplay_c.so.1 of a build folder")
    parser.add_argument("--platform", help="the wheel's tag, such as manylinux2014_x86_64 "
                        "(default: win_amd64 for Windows, and otherwise this machine's)")
    options = parser.parse_args()

    if options.library:
        parts = NativeParts(options.library.parent.parent / "bin/replay", options.library)
    else:
        parts = native_parts.in_release(options.release) or parser.error(
            f"{options.release} lacks bin/replay or its library")
    try:
        files = {**package_files(), **native_files(parts, NAME)}
        options.folder.mkdir(parents=True, exist_ok=True)
        name = write_wheel(options.folder, files, options.platform or platform_of(parts))
    except OSError as error:
        parser.error(str(error))
    print(options.folder / name)


if __name__ == "__main__":
    main()
