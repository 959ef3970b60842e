"""pip installs the package with no index to download from."""

import shutil
import sys
import unittest

from support import BINDING, EXAMPLES, PROGRAM, PROJECT, Case


class Installing(Case):
    def setUp(self):
        super().setUp()
        del self.env["PYTHONPATH"]
        self.library = self.env.pop("REPLAY_LIBRARY")
        self.python = self.folder / "env/bin/python"
        self.run_here(sys.executable, "-m", "venv", "--without-pip", "env")

    def install_and_record(self, requirement):
        self.run_here(sys.executable, "-m", "pip", "--python", self.python, "install", "--no-index",
                      "--no-cache-dir", requirement)
        self.run_here(self.python, EXAMPLES / "pond_game.py", self.path)
        self.assertEqual(self.replay("inspect", self.path)["ticks"], 600)

    def test_from_a_wheel_that_carries_the_library(self):
        wheel = self.run_here(sys.executable, BINDING / "packager.py", "wheels", "--library",
                              self.library).stdout.strip()
        version = self.run_here(PROGRAM, "--version").stdout.split()[-1]
        self.assertRegex(wheel, f"libreplay-{version}-py3-none-linux")
        self.install_and_record(wheel)
        installed = {path.name for path in self.folder.glob("env/**/libreplay*/**/*")}
        self.assertLessEqual({"py.typed", "libreplay_c.so.1", "LICENSE"}, installed)

    def test_from_a_git_url_with_the_library_beside_the_program(self):
        upstream, below = self.folder / "upstream", BINDING.relative_to(PROJECT)
        shutil.copytree(BINDING, upstream / below)
        git = ["git", "-C", upstream, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for arguments in (["init"], ["add", "."], ["commit", "-m", "The working tree"]):
            self.run_here(*git, *arguments)
        for folder in ("bin", "lib"):
            (self.folder / folder).mkdir()
        shutil.copy(PROGRAM, self.folder / "bin")
        shutil.copy(self.library, self.folder / "lib/libreplay_c.so.1")
        self.env["PATH"] = f"{self.folder / 'bin'}:{self.env['PATH']}"
        self.install_and_record(f"git+{upstream.as_uri()}#subdirectory={below}")


if __name__ == "__main__":
    unittest.main()
