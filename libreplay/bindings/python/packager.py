"""Builds the package. It is pip's build backend, and a command that can add the native library."""

from __future__ import annotations

import argparse
import base64
import hashlib
import io
import re
import sysconfig
import tarfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
NAME = "libreplay"
VERSION = re.findall(r'__version__ = "(.*)"', (HERE / NAME / "__init__.py").read_text("utf-8"))[0]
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


def own_licence() -> dict[str, bytes]:
    """It is here in a source package, two folders up in a release, and three in the checkout."""
    found = [folder / "LICENSE" for folder in (HERE, *HERE.parents)[:4]]
    return next(({"LICENSE": path.read_bytes()} for path in found if path.is_file()), {})


def write_wheel(folder: Path, files: dict[str, bytes], licences: dict[str, bytes],
                platform: str) -> str:
    info = f"{NAME}-{VERSION}.dist-info"
    files = {**files, **{f"{info}/licenses/{name}": text for name, text in licences.items()}}
    files[f"{info}/METADATA"] = METADATA
    files[f"{info}/WHEEL"] = (f"Wheel-Version: 1.0\nGenerator: {NAME}\n"
                              f"Root-Is-Purelib: {str(platform == 'any').lower()}\n"
                              f"Tag: py3-none-{platform}\n").encode()
    record = ""
    for path, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        record += f"{path},sha256={digest},{len(data)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    name = f"{NAME}-{VERSION}-py3-none-{platform}.whl"
    with zipfile.ZipFile(folder / name, "w") as wheel:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)  # Its date is fixed, so the same input gives one wheel.
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    return write_wheel(Path(wheel_directory), package_files(), own_licence(), "any")


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    files = {**package_files(), **own_licence(), "PKG-INFO": METADATA}
    files.update({name: (HERE / name).read_bytes() for name in ("pyproject.toml", "packager.py")})
    name = f"{NAME}-{VERSION}.tar.gz"
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        for path, data in files.items():
            entry = tarfile.TarInfo(f"{NAME}-{VERSION}/{path}")
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return name


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds a wheel, and prints its path.")
    parser.add_argument("folder", type=Path, help="where to write it")
    parser.add_argument("--library", type=Path, help="libreplay_c.so.1 or replay_c.dll, to include")
    parser.add_argument("--platform", help="the library's wheel tag, such as manylinux2014_x86_64 "
                        "(default: win_amd64 for a DLL, and otherwise this machine's)")
    parser.add_argument("--licences", type=Path, help="a folder of licences, to include")
    options = parser.parse_args()

    files, licences, platform = package_files(), own_licence(), "any"
    try:
        if options.library:
            is_dll = options.library.suffix.lower() == ".dll"
            name = "replay_c.dll" if is_dll else "libreplay_c.so.1"
            files[f"{NAME}/{name}"] = options.library.read_bytes()
            platform = "win_amd64" if is_dll else re.sub(r"[-.]", "_", sysconfig.get_platform())
        for path in sorted(options.licences.iterdir()) if options.licences else []:
            licences[path.name] = path.read_bytes()
        options.folder.mkdir(parents=True, exist_ok=True)
        name = write_wheel(options.folder, files, licences, options.platform or platform)
    except OSError as error:
        parser.error(str(error))
    print(options.folder / name)


if __name__ == "__main__":
    main()
