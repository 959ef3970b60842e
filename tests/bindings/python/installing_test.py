"""One pip install, with no index to download from, is enough to record and to verify."""

import shutil
import sys
import tarfile
import unittest

from support import BINDING, EXAMPLES, PROGRAM, PROJECT, Case

BELOW = BINDING.relative_to(PROJECT)
NO_CACHES = shutil.ignore_patterns("__pycache__")


class Installing(Case):
    def setUp(self):
        super().setUp()
        for name in ("PYTHONPATH", "VIRTUAL_ENV"):
            self.env.pop(name, None)
        self.library = self.env.pop("REPLAY_LIBRARY")
        self.programs = self.folder / "my env/bin"
        self.run_here(sys.executable, "-m", "venv", "--without-pip", "my env")

    def install(self, *requirement, status=0):
        ran = self.run_here(sys.executable, "-m", "pip", "--python", self.programs / "python",
                            "install", "--no-index", "--no-cache-dir", *requirement, status=status,
                            timeout=None)
        return ran.stdout + ran.stderr

    def record_and_verify(self):
        """The environment is not activated."""
        for name in ("pond.py", "pond_game.py"):
            shutil.copy(EXAMPLES / name, self.folder)
        self.run_here(self.programs / "python", "pond_game.py", self.path)
        verified = self.run_here(self.programs / "replay", "verify", self.path, "--model",
                                 "exec:python3 pond_game.py")
        self.assertIn("ok, 600 ticks", verified.stdout)

    def git_url(self):
        """The working tree, which need not be committed, as a repository."""
        upstream = self.folder / "upstream"
        for name in ("formats", "libreplay", "sample_replays", "tests", "tools"):
            shutil.copytree(PROJECT / name, upstream / name, ignore=NO_CACHES)
        for name in ("CMakeLists.txt", "LICENSE"):
            shutil.copy(PROJECT / name, upstream)
        git = ["git", "-C", upstream, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for arguments in (["init"], ["add", "."], ["commit", "-m", "The working tree"]):
            self.run_here(*git, *arguments)
        return f"git+{upstream.as_uri()}#subdirectory={BELOW}"

    def release(self, binding):
        """Lays out a release with the package in `binding`, and returns that folder."""
        top = self.folder / "release"
        shutil.copytree(BINDING, top / binding, ignore=NO_CACHES)
        for source, name in ((PROGRAM, "bin/replay"), (self.library, "lib/libreplay_c.so.1")):
            (top / name).parent.mkdir()
            shutil.copy(source, top / name)
        return top / binding

    def test_from_a_git_url(self):
        self.install(self.git_url())
        self.record_and_verify()

    def test_from_a_wheel(self):
        wheel = self.run_here(sys.executable, BINDING / "packager.py", "wheels", "--library",
                              self.library).stdout.strip()
        version = self.run_here(PROGRAM, "--version").stdout.split()[-1]
        self.assertRegex(wheel, f"libreplay-{version}-py3-none-linux")
        self.install(wheel)
        self.record_and_verify()
        installed = {path.name for path in self.folder.glob("my env/**/libreplay*/**/*")}
        self.assertLessEqual({"py.typed", "libreplay_c.so.1", "LICENSE"}, installed)

    def test_from_an_archive_which_may_then_go(self):
        self.install(self.release("bindings/python"))
        shutil.rmtree(self.folder / "release")
        self.record_and_verify()

    def test_an_editable_install_follows_its_source(self):
        binding = self.release("share/replay/bindings/python")
        self.install("--editable", binding)
        self.record_and_verify()
        with open(binding / "libreplay/__init__.py", "a", encoding="utf-8") as module:
            module.write("print('edited')\n")
        self.assertEqual(self.run_here(self.programs / "python", "-c", "import libreplay").stdout,
                         "edited\n")

    def test_a_source_package_names_what_its_build_lacks(self):
        name = self.run_here(sys.executable, "-c", f"import sys; sys.path[0] = {str(BINDING)!r}; "
                             "import packager; print(packager.build_sdist('.'))").stdout.strip()
        with tarfile.open(self.folder / name) as source:
            self.assertTrue(any(each.endswith("/tools/replay/main.cpp") for each in source.getnames()))
        # This machine is made to look as if it lacked two packages.
        (self.folder / "shims").mkdir()
        shim = self.folder / "shims/dpkg-query"
        shim.write_text('#!/bin/sh\n/usr/bin/dpkg-query "$@" | grep -Ev "libfmt-dev|libzip-dev"\n')
        shim.chmod(0o755)
        self.env["PATH"] = f"{shim.parent}:{self.env['PATH']}"
        self.env["CMAKE_ARGS"] = "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON"
        self.assertIn("sudo apt-get install libfmt-dev libzip-dev\n", self.install(name, status=1))


if __name__ == "__main__":
    unittest.main()
