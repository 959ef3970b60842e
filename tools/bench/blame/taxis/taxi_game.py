"""Serves the game of taxis to `replay`."""

import random
from typing import Any

import libreplay
from taxi_business import add_cab, advertise, buy_cab, close_day, sell_cab, update_surges
from taxi_city import TICKS_A_DAY, City, District, clamp
from taxi_dispatch import assign_cabs, lose_impatient_riders, take_calls
from taxi_driving import update_cabs


def obey(city: City, command: dict[str, Any]) -> None:
    if "tariff" in command:
        city.firm.tariff = clamp(command["tariff"], 0.5, 2)
    elif "advertise" in command:
        advertise(city, command["advertise"])
    elif command["fleet"] == "buy":
        buy_cab(city)
    else:
        sell_cab(city)


class Game:
    name = "taxis"

    def start(self, seed: int, config: Any) -> None:
        city = self.city = City(random.Random(seed))
        city.districts = [District(city.new_id(), city.rng.uniform(0.03, 0.07)) for _ in range(16)]
        city.stations = [city.random_corner() for _ in range(8)]
        for _ in range(90):
            add_cab(city)

    def step(self, commands: list[libreplay.Command]) -> None:
        city = self.city
        city.tick += 1
        for _source, command in commands:
            obey(city, command)
        take_calls(city)
        if city.tick % 3 == 0:
            assign_cabs(city)
        update_cabs(city)
        lose_impatient_riders(city)
        if city.tick % 20 == 0:
            update_surges(city)
        if city.tick % TICKS_A_DAY == 0:
            close_day(city)

    def state(self) -> City:
        return self.city

    def load(self, state: Any) -> None:
        self.city = libreplay.restore(City, state)


if __name__ == "__main__":
    libreplay.serve(Game())
