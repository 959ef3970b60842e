"""Anonymising and reading the corpus of real games' files, checked with other people's readers.

Usage: real_games_test.py PROGRAM CORPUS NODE_MODULES
"""

import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
import zipfile
import zlib
from pathlib import Path

PROGRAM, CORPUS, NODE_MODULES = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
SKIPPED = 77
W3GJS = """
new (require("w3gjs").default)().parse(process.argv[1]).then((game) => console.log(JSON.stringify({
  duration: game.duration, chat: game.chat.length, observers: game.observers,
  players: game.players.map((p) => [p.id, p.name, p.teamid, p.color, p.race, p.raceDetected, p.apm]),
})));
"""
RACES = {"human": "H", "orc": "O", "night elf": "N", "undead": "U", "random": "R", None: ""}
SOME_COLOURS = {"#ff0303": "red", "#0042ff": "blue", "#1ce6b9": "teal", "#540081": "purple",
                "#fffc00": "yellow", "#fe8a0e": "orange", "#20c000": "green", "#e55bb0": "pink"}


def replay(*arguments, statuses=(0,)):
    words = [PROGRAM, *map(str, arguments)]
    if any("versionless" in word for word in words):
        words += ["--input-format", "heretic" if "heretic" in " ".join(words) else "doom"]
    ran = subprocess.run(words, capture_output=True, text=True)
    assert ran.returncode in statuses, (words, ran.stderr)
    return ran


def summary(path):
    return json.loads(replay("inspect", path, "--json").stdout)


def w3gjs(path):
    ran = subprocess.run(["node", "-e", W3GJS, path], capture_output=True, text=True, check=True,
                         env={**os.environ, "NODE_PATH": NODE_MODULES})
    return json.loads(ran.stdout)


def unpacked(path):
    """The file's bytes, and all that is compressed in it."""
    raw = path.read_bytes()
    if path.suffix == ".bk2":
        with zipfile.ZipFile(path) as archive:
            return raw + b"".join(archive.read(name) for name in archive.namelist())
    if path.suffix != ".w3g":
        return raw
    start = raw.index(b"Warcraft III recorded game")
    header_size, _, layout, _, blocks, _, version = struct.unpack_from("<7I", raw, start + 28)
    block = struct.Struct("<III" if layout == 1 and version >= 10032 else "<HHI")
    at, plain = start + header_size, b""
    for _ in range(blocks):
        size = block.unpack_from(raw, at)[0]
        at += block.size + size
        plain += zlib.decompressobj().decompress(raw[at - size:at])
    return raw + plain


def names_in(path):
    facts = summary(path)
    if path.suffix == ".w3g":
        names = [player["name"] for player in json.loads(facts["config"])["players"]]
        return {name.split("#")[0] for name in names if name}
    if path.suffix == ".txt":
        return {source["name"] for source in facts["sources"]}
    values = [value.removeprefix("author ").strip() for key, value in facts["metadata"].items()
              if key == "Author" or value.startswith("author ")]
    return {value for value in values if value}


class RealGames(unittest.TestCase):
    def test_no_name_is_left_and_the_game_is_the_same(self):
        checked, doubted = 0, set()
        for format_name in ("w3g", "0ad", "fm2", "bk2", "lmp"):
            for path in sorted((CORPUS / format_name).iterdir()):
                with self.subTest(path.name), tempfile.TemporaryDirectory() as folder:
                    out = Path(folder) / path.name
                    edit = ["edit", path, "-o", out, "--force", "--anonymize"]
                    first = json.loads(replay(*edit, "--json", statuses=(0, 3)).stdout)
                    if places := first.get("mayHoldNames"):
                        doubted.add(path.name)
                        replay(*edit, *(f"--blank={place}" for place in places))
                        self.assertEqual(summary(out)["ticks"], summary(path)["ticks"])
                        replay(*edit, *(f"--keep={place}" for place in places))
                    checked += self.check_names(path, out)
                    self.check_game(path, out)
        self.assertGreater(checked, 80)
        self.assertEqual(doubted, {
            "from_savestate.fm2", "psx_utf8_saveram.bk2", "v126_hostbot_finished_streams.w3g",
            "v126_short.w3g", "v128_prefixed_unknown_actions.w3g", "v131_singleplayer_custom.w3g",
            "v200_custom_map.w3g", "v202_thirdparty_writer.w3g"})

    def check_names(self, path, out):
        names, before, after = names_in(path), unpacked(path), unpacked(out)
        # A .w3g's settings are scrambled, so the text form shows what its bytes do not.
        after += replay("convert", out, "-o", "-", "--format", "jsonl").stdout.split("\n")[0].encode()
        for name in names:
            self.assertIn(name.encode(), before)
            self.assertEqual(after.count(name.encode()), 0, name)
        self.assertEqual(after.count(b"hunter2") + after.count(b"Acer/"), 0)
        return len(names)

    def check_game(self, path, out):
        was, now = summary(path), summary(out)
        was["kinds"].pop("chat", None)
        for key in ("ticks", "seconds", "kinds", "hashes", "seed", "content", "details"):
            self.assertEqual(now[key], was[key], key)
        if path.suffix == ".w3g" and "header0" not in path.name:
            theirs, original = w3gjs(out), w3gjs(path)
            self.assertEqual((theirs["duration"], theirs["chat"]), (original["duration"], 0))
            self.assertEqual([each[:1] + each[2:] for each in theirs["players"]],
                             [each[:1] + each[2:] for each in original["players"]])

    def test_each_of_several_authors_and_a_birthday_are_removed(self):
        with tempfile.TemporaryDirectory() as folder:
            movie, out = Path(folder) / "two.bk2", Path(folder) / "out.bk2"
            with zipfile.ZipFile(CORPUS / "bk2/nds_empty_group.bk2") as old, \
                    zipfile.ZipFile(movie, "w") as new:
                for name in old.namelist():
                    new.writestr(name, re.sub(rb"(?m)^Author [^\r\n]*", b"Author Gandalf & Frodo",
                                              old.read(name)))
                new.writestr("Notes.txt", "by Frodo, with Gandalf")
            replay("edit", movie, "-o", out, "--anonymize", statuses=(3,))
            replay("edit", movie, "-o", out, "--force", "--anonymize",
                   "--keep", "attachments.bk2/file/Notes.txt")
            with zipfile.ZipFile(out) as result:
                self.assertEqual(result.read("Notes.txt"), b"by Anon2, with Anon1")
                self.assertEqual(re.findall(rb'Birthday\w+":(\d+)', result.read("SyncSettings.json")),
                                 [b"1", b"1"])

    def test_a_doom_port_plays_an_anonymous_demo(self):
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "a.lmp"
            replay("edit", CORPUS / "lmp/v214_prboom_longtics.lmp", "-o", out, "--anonymize")
            ran = subprocess.run(
                ["/usr/games/dsda-doom", "-iwad", "/usr/share/games/doom/freedoom1.wad", "-nodraw",
                 "-nosound", "-timedemo", out], capture_output=True, text=True, cwd=folder,
                env={"HOME": folder, "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"})
            self.assertIn(f"Timed {summary(out)['ticks']} gametics", ran.stdout + ran.stderr)

    def test_players_are_as_w3gjs_has_them(self):
        compared = 0
        for path in sorted((CORPUS / "w3g").iterdir()):
            if "header0" in path.name:  # w3gjs knows only the longer header.
                continue
            theirs, players = w3gjs(path), summary(path)["players"]
            ours = {each["id"]: each for each in players if not each["observer"]}
            self.assertEqual(len([each for each in players if each["observer"]]),
                             len(theirs["observers"]), path.name)
            for number, name, team, colour, race, played, apm in theirs["players"]:
                if number == 0:  # It keeps only the last of the computers.
                    continue
                with self.subTest(path.name, name=name):
                    our = ours[number]
                    self.assertEqual((our["team"], RACES[our["race"]], RACES[our["playedRace"]],
                                      our["apm"]), (team, race, played, apm))
                    self.assertEqual(our["colour"], SOME_COLOURS.get(colour, our["colour"]))
                    compared += 1
        self.assertGreater(compared, 30)

    def test_ids_read_as_letters_and_stay_numbers(self):
        path = CORPUS / "w3g/v118_ladder.w3g"
        where = 'order.order == "ewsp" or order.order == "opeo" or order.order == "hpea"'
        lines = replay("inspect", path, "--commands", "--json", "--where", where).stdout.splitlines()
        first = json.loads(lines[0])
        letters = first["ids"]["order"]
        self.assertEqual(first["command"]["order"]["order"], int.from_bytes(letters.encode(), "big"))
        self.assertIn(f'"order":"{letters}"', replay("inspect", path, "--commands", "--where", where).stdout)
        text = replay("convert", path, "-o", "-", "--format", "jsonl").stdout
        with tempfile.TemporaryDirectory() as folder:
            spelt = Path(folder) / "spelt.jsonl"
            number = first["command"]["order"]["order"]
            spelt.write_text(text.replace(f'"order":{number},', f'"order":"{letters}",'))
            replay("diff", path, spelt)


if __name__ == "__main__":
    if not CORPUS.is_dir():
        sys.exit(SKIPPED)
    unittest.main(argv=sys.argv[:1])
