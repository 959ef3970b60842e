"""Prints a double's bits, its shortest text, and another text that must be read as it."""

import math
import random
import struct
from decimal import Decimal, getcontext

getcontext().prec = 2000
random.seed(1)


def show(text):
    number = float(text)
    if math.isfinite(number):
        print(struct.unpack("q", struct.pack("d", number))[0], repr(number), text)


for power in range(-1074, 1024):
    for number in (2.0**power, math.nextafter(2.0**power, 0), math.nextafter(2.0**power, math.inf)):
        show(f"{number:.16e}")
for _ in range(10000):
    show(f"{random.getrandbits(random.randint(1, 70))}e{random.randint(-345, 300)}")
    show(repr(round(random.uniform(-1000, 1000), random.randint(0, 14))))
for _ in range(1000):
    number = random.random() * 10.0 ** random.randint(-30, 30)
    halfway = (Decimal(number) + Decimal(math.nextafter(number, math.inf))) / 2
    for nudge in (-1, 0, 1):
        show(f"{halfway * (1 + nudge * Decimal('1e-90')):f}")
