"""A game of sliding and merging tiles, for `--model 'exec:python3 tiles.py'`.

A command is {"type": "slide", "to": "left"}, and the state is any JSON that json can write.
"""

import hashlib
import json
import sys
from typing import Any

Json = dict[str, Any]

SIDE = 4
ROWS = [[row * SIDE + column for column in range(SIDE)] for row in range(SIDE)]
COLUMNS = [[row * SIDE + column for row in range(SIDE)] for column in range(SIDE)]
# The cells of each line, from the edge that the tiles slide to.
LINES = {
    "down": [line[::-1] for line in COLUMNS],
    "left": ROWS,
    "right": [line[::-1] for line in ROWS],
    "up": COLUMNS,
}


def slid(board: list[int], to: str) -> tuple[list[int], int]:
    """The board after a slide, and the points for its merges."""
    result, points = [0] * len(board), 0
    for line in LINES[to]:
        tiles = [board[cell] for cell in line if board[cell]]
        for cell in line:
            if tiles:
                result[cell] = tiles.pop(0)
            if tiles and tiles[0] == result[cell]:
                result[cell] += tiles.pop(0)
                points += result[cell]
    return result, points


class Game:
    def __init__(self, seed: int = 0) -> None:
        # The generator is part of the state, so that a loaded game goes on as the saved one would.
        self.state: Json = {"board": [0] * SIDE**2, "score": 0, "random": seed % 2**32}
        self.add_tile()
        self.add_tile()

    def random_below(self, bound: int) -> int:
        self.state["random"] = (self.state["random"] * 1664525 + 1013904223) % 2**32
        return int(self.state["random"] >> 16) % bound

    def add_tile(self) -> None:
        free = [cell for cell, tile in enumerate(self.state["board"]) if not tile]
        tile = 4 if self.random_below(10) == 0 else 2
        self.state["board"][free[self.random_below(len(free))]] = tile

    def moves(self) -> list[str]:
        board = self.state["board"]
        return [to for to in LINES if slid(board, to)[0] != board]

    def step(self, commands: list[Json]) -> Json:
        rejections, markers = [], []
        for position, each in enumerate(commands):
            to = each["command"].get("to") if isinstance(each["command"], dict) else None
            if to not in self.moves():
                rejections.append({"command": position, "reason": "nothing slides that way"})
                continue
            self.state["board"], points = slid(self.state["board"], str(to))
            self.state["score"] += points
            self.add_tile()
            if not self.moves():
                markers.append("game over")
        return {"rejections": rejections, "markers": markers}

    def hash(self) -> str:
        return hashlib.sha256(json.dumps(self.state, sort_keys=True).encode()).hexdigest()

    def picture(self) -> Json:
        shapes = []
        for cell, tile in enumerate(self.state["board"]):
            x, y = cell % SIDE * 10, cell // SIDE * 10
            color = f"#f0{max(240 - 12 * tile.bit_length(), 96):02x}90" if tile else "#ccc"
            shapes.append({"shape": "rect", "x": x + 1, "y": y + 1, "width": 8, "height": 8,
                           "color": color, "label": f"cell {cell}: {tile or 'empty'}"})
            if tile:
                shapes.append({"shape": "text", "x": x + 1, "y": y + 3.5, "width": 8, "height": 3,
                               "color": "#222", "label": str(tile)})
        return {"width": SIDE * 10, "height": SIDE * 10, "shapes": shapes}


def answer(message: Json) -> None:
    # Each line goes out at once: that is how a crash is pinned to its tick.
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()


def main() -> None:
    game = Game()
    # As text, Windows would read the pipe in its own code page, and not as UTF-8.
    for line in sys.stdin.buffer:
        request = json.loads(line)
        op = request["op"]
        if op == "hello":
            answer({"protocol": 1, "name": "tiles", "version": "1", "tickRate": 2})
        elif op == "start":
            game = Game(int(request["seed"]))
            answer({"hash": game.hash()})
        elif op == "step":
            for tick, commands in enumerate(request["steps"], request["firstTick"]):
                outcome = game.step(commands)
                answer({"tick": tick, "hash": game.hash(), **outcome})
        # The rest is optional.
        elif op == "save":
            answer({"save": game.state})
        elif op == "load":
            game.state = request["save"]
            answer({"hash": game.hash()})
        elif op == "draw":
            answer({"picture": game.picture()})
        elif op == "ai":
            answer({"ai": True})
        elif op == "propose":
            answer({"commands": [{"type": "slide", "to": to} for to in game.moves()[:1]]})
        else:
            answer({})


if __name__ == "__main__":
    main()
