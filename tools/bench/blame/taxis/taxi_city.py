"""Taxis: a firm's cabs carry riders through a city's grid of streets. These are its objects."""

from __future__ import annotations

import random
from dataclasses import dataclass, field
from enum import Enum

CITY_SIZE = 48
DISTRICT_SIZE = 12
TICKS_A_DAY = 400
FULL_TANK = 40.0


@dataclass(frozen=True)
class Corner:
    x: int
    y: int


class Duty(Enum):
    IDLE = 0
    FETCHING = 1
    CARRYING = 2
    REFUELLING = 3
    BROKEN = 4


@dataclass
class District:
    id: int
    demand: float
    surge: float = 1.0
    advertised_until: int = 0


@dataclass
class Rider:
    id: int
    origin: Corner
    goal: Corner
    called_at: int
    patience: int
    is_regular: bool
    fare: float = 0.0
    cab: Cab | None = None


@dataclass
class Cab:
    id: int
    place: Corner
    fuel: float
    goal: Corner | None = None
    duty: Duty = Duty.IDLE
    progress: float = 0.0
    wear: int = 0
    trips: int = 0
    delay: int = 0
    rider: Rider | None = None


@dataclass
class Firm:
    cash: float = 5000.0
    debt: float = 0.0
    tariff: float = 1.0
    rating: float = 4.0
    lost_riders: int = 0


@dataclass
class City:
    rng: random.Random
    tick: int = 0
    last_id: int = 0
    firm: Firm = field(default_factory=Firm)
    districts: list[District] = field(default_factory=list)
    stations: list[Corner] = field(default_factory=list)
    cabs: list[Cab] = field(default_factory=list)
    riders: list[Rider] = field(default_factory=list)

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def random_corner(self) -> Corner:
        return Corner(self.rng.randrange(CITY_SIZE), self.rng.randrange(CITY_SIZE))

    def district_at(self, corner: Corner) -> District:
        across = CITY_SIZE // DISTRICT_SIZE
        return self.districts[corner.y // DISTRICT_SIZE * across + corner.x // DISTRICT_SIZE]

    def is_rush_hour(self) -> bool:
        hour = self.tick % TICKS_A_DAY * 24 // TICKS_A_DAY
        return 7 <= hour < 10 or 16 <= hour < 19

    def is_snowing(self) -> bool:
        return self.tick // TICKS_A_DAY % 7 == 5


def blocks_between(a: Corner, b: Corner) -> int:
    return abs(a.x - b.x) + abs(a.y - b.y)


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))
