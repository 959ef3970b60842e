"""How cabs move, burn fuel and break down."""

from collections import Counter

from taxi_city import FULL_TANK, Cab, City, Corner, Duty, blocks_between
from taxi_dispatch import drop_off, pick_up, release

FUEL_PRICE = 1.4


def count_traffic(city: City) -> Counter[tuple[int, int]]:
    """Counts the moving cabs in each square of four blocks by four."""
    return Counter((cab.place.x // 4, cab.place.y // 4) for cab in city.cabs if cab.goal)


def speed_of(city: City, cab: Cab, traffic: Counter[tuple[int, int]]) -> float:
    speed = 0.5 if cab.place.x % 8 == 0 or cab.place.y % 8 == 0 else 0.35
    others = traffic[cab.place.x // 4, cab.place.y // 4] - 1
    if others > 1:
        speed /= 1 + 0.1 * others
    if city.is_snowing():
        speed *= 0.7
    return speed


def next_corner(place: Corner, goal: Corner) -> Corner:
    east, south = goal.x - place.x, goal.y - place.y
    if abs(east) >= abs(south):
        return Corner(place.x + (1 if east > 0 else -1), place.y)
    return Corner(place.x, place.y + (1 if south > 0 else -1))


def nearest_station(city: City, place: Corner) -> Corner:
    return min(city.stations, key=lambda station: blocks_between(place, station))


def refuel(city: City, cab: Cab) -> None:
    litres = FULL_TANK - cab.fuel
    city.firm.cash -= litres * FUEL_PRICE
    cab.fuel = FULL_TANK
    cab.delay = 5 + int(litres / 4)
    cab.duty = Duty.IDLE


def break_down(city: City, cab: Cab) -> None:
    if cab.rider:
        cab.rider.origin = cab.place
        cab.rider.called_at = city.tick
    release(cab)
    cab.duty = Duty.BROKEN
    cab.delay = city.rng.randint(30, 90)


def repair(city: City, cab: Cab) -> None:
    city.firm.cash -= 40 + cab.wear / 10
    cab.wear //= 3
    cab.duty = Duty.IDLE


def arrive(city: City, cab: Cab) -> None:
    cab.goal = None
    cab.progress = 0.0
    if cab.duty is Duty.REFUELLING:
        refuel(city, cab)
    elif cab.rider and cab.duty is Duty.FETCHING:
        pick_up(city, cab, cab.rider)
    elif cab.rider:
        drop_off(city, cab, cab.rider)


def drive(city: City, cab: Cab, goal: Corner, speed: float) -> None:
    cab.progress += speed
    if cab.progress < 1:
        return
    cab.progress -= 1
    cab.place = next_corner(cab.place, goal)
    cab.fuel -= 0.12 if cab.duty is Duty.CARRYING else 0.1
    cab.wear += 1
    if cab.wear > 600 and city.rng.random() < 0.004:
        break_down(city, cab)


def update_cabs(city: City) -> None:
    traffic = count_traffic(city)
    for cab in city.cabs:
        if cab.delay > 0:
            cab.delay -= 1
        elif cab.duty is Duty.BROKEN:
            repair(city, cab)
        elif cab.goal == cab.place:
            arrive(city, cab)
        elif cab.goal:
            drive(city, cab, cab.goal, speed_of(city, cab, traffic))
        elif cab.fuel < 12:
            cab.duty = Duty.REFUELLING
            cab.goal = nearest_station(city, cab.place)
