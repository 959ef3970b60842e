"""A game to debug. FAULT names what goes wrong in tick 7."""

from __future__ import annotations

import os
import threading
from typing import Any

import libreplay

FAULT = os.environ.get("FAULT")


class Mill:
    name = "mill"

    def start(self, seed: int, config: Any) -> None:
        self.grain, self.stones, self.ticks = -100, 2, 0
        if FAULT == "start":
            os.abort()

    def step(self, commands: list[libreplay.Command]) -> None:
        self.pour(1)  # steps
        self.pour(20 if self.ticks == 7 and FAULT == "sum" else 2)
        if self.ticks == 7:
            print("the wheel creaks")
            self.go_wrong()
        self.ticks += 1

    def pour(self, amount: int) -> None:
        self.grain += amount  # pours

    def go_wrong(self) -> None:
        if FAULT == "crash":
            self.stones //= 0  # crashes
        while FAULT == "hang":
            pass
        if FAULT == "wait":
            threading.Event().wait()

    def state(self) -> Any:
        return {"grain": self.grain, "stones": self.stones}


libreplay.serve(Mill())
