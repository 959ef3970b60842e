"""Ducks on a pond swim to the bread that players throw. These rules know nothing of replays."""

import math
from dataclasses import dataclass, field
from typing import Any

SIZE = 40


@dataclass
class Duck:
    id: int
    x: float
    y: float
    eaten: int = 0


@dataclass
class Pond:
    dice: int
    bread: list[tuple[float, float]] = field(default_factory=list)
    ducks: list[Duck] = field(default_factory=list)

    def hatch(self, count: int) -> None:
        for number in range(count):
            self.ducks.append(Duck(number, self.roll() * SIZE, self.roll() * SIZE))

    def roll(self) -> float:
        self.dice = (self.dice * 6364136223846793005 + 1442695040888963407) % 2**64
        return self.dice / 2**64

    def throw(self, x: float, y: float) -> None:
        self.bread.append((x + self.roll(), y + self.roll()))

    def update(self) -> None:
        for duck in self.ducks:
            if self.bread:
                self.swim(duck, self.bread[0])

    def swim(self, duck: Duck, bread: tuple[float, float]) -> None:
        east, south = bread[0] - duck.x, bread[1] - duck.y
        distance = math.sqrt(east * east + south * south)
        if distance < 0.5:
            self.bread.remove(bread)
            duck.eaten += 1
            return
        speed = 0.5 / (1 + duck.eaten / 4)
        duck.x += east / distance * speed
        duck.y += south / distance * speed

    def picture(self) -> dict[str, Any]:
        water = {"shape": "rect", "width": SIZE, "height": SIZE, "color": "#a9cdec"}
        bread = [{"shape": "rect", "x": x - 0.5, "y": y - 0.5, "color": "#fff", "label": "bread"}
                 for x, y in self.bread]
        ducks = [{"shape": "circle", "x": duck.x - 1, "y": duck.y - 1, "color": "#850",
                  "width": 2, "height": 2, "label": f"duck {duck.id}, ate {duck.eaten}"}
                 for duck in self.ducks]
        return {"width": SIZE, "height": SIZE, "shapes": [water, *bread, *ducks]}
