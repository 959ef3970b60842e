"""`pond_game.py FILE` records a game of pond.py. With no argument, it serves that to `replay`."""
import sys
from typing import Any
import libreplay
from pond import SIZE, Pond

class Game:
    name = "pond"
    def start(self, seed: int, config: Any) -> None:
        self.pond = Pond(seed)
        self.pond.hatch(config.get("ducks", 3))
    def step(self, commands: list[libreplay.Command]) -> None:
        for _source, throw in commands:
            self.pond.throw(throw["x"], throw["y"])
        self.pond.update()
    def state(self) -> Pond:
        return self.pond
    def load(self, state: Any) -> None:
        self.pond = libreplay.restore(Pond, state)
    def draw_picture(self) -> Any:
        return self.pond.picture()

if __name__ == "__main__" and len(sys.argv) == 1:
    libreplay.serve(Game())
elif __name__ == "__main__":
    with libreplay.Recorder(sys.argv[1], Game(), seed=7) as recorder:
        for tick in range(600):
            if tick % 50 == 0:  # A real game reads its input here.
                recorder.add("p1", {"x": tick * 7 % SIZE, "y": tick * 3 % SIZE})
            recorder.step()
