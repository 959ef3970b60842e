"""Prices, the fleet, and the firm's books."""

from collections import Counter

from taxi_city import FULL_TANK, TICKS_A_DAY, Cab, City, Duty, clamp

CAB_PRICE = 900
LARGEST_FLEET = 110


def add_cab(city: City) -> None:
    fuel = city.rng.uniform(FULL_TANK / 2, FULL_TANK)
    city.cabs.append(Cab(city.new_id(), city.rng.choice(city.stations), fuel))


def buy_cab(city: City) -> None:
    if len(city.cabs) >= LARGEST_FLEET:
        return
    loan = max(0.0, CAB_PRICE - city.firm.cash / 10)
    city.firm.debt += loan
    city.firm.cash -= CAB_PRICE - loan
    add_cab(city)


def resale_value(cab: Cab) -> float:
    return max(100.0, CAB_PRICE * 0.8 - cab.wear * 0.5)


def sell_cab(city: City) -> None:
    idle = [cab for cab in city.cabs if cab.duty is Duty.IDLE]
    if not idle:
        return
    oldest = max(idle, key=lambda cab: cab.wear)
    city.firm.cash += resale_value(oldest)
    city.cabs = [cab for cab in city.cabs if cab is not oldest]


def advertise(city: City, index: int) -> None:
    district = city.districts[index % len(city.districts)]
    district.advertised_until = max(district.advertised_until, city.tick) + 150
    city.firm.cash -= 120


def update_surges(city: City) -> None:
    waiting = Counter(city.district_at(rider.origin).id for rider in city.riders if not rider.cab)
    for district in city.districts:
        wanted = 1 + waiting[district.id] / 5
        district.surge = clamp(district.surge + (wanted - district.surge) * 0.25, 1, 2.5)


def wage_of(cab: Cab) -> float:
    return 25.0 + min(cab.trips, 30) * 0.5


def pay_tax(city: City) -> None:
    taxable = city.firm.cash - city.firm.debt - 2000
    if taxable > 0:
        city.firm.cash -= taxable * 0.2


def close_day(city: City) -> None:
    firm = city.firm
    for cab in city.cabs:
        firm.cash -= wage_of(cab)
    firm.debt *= 1.01
    repaid = clamp(firm.cash / 4, 0, firm.debt)
    firm.cash -= repaid
    firm.debt -= repaid
    for district in city.districts:
        district.demand = clamp(district.demand + city.rng.gauss(0, 0.004), 0.02, 0.09)
    if city.tick // TICKS_A_DAY % 7 == 0:
        pay_tax(city)
