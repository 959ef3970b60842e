"""Riders call, are given a cab, and pay or give up."""

from taxi_city import DISTRICT_SIZE, Cab, City, Corner, District, Duty, Rider, blocks_between, clamp


def chance_of_call(city: City, district: District) -> float:
    chance = district.demand * city.firm.rating / 4 / city.firm.tariff
    if city.is_rush_hour():
        chance *= 1.8
    if city.tick < district.advertised_until:
        chance += 0.03
    return chance


def add_rider(city: City, index: int) -> None:
    row, column = divmod(index, 4)
    origin = Corner(column * DISTRICT_SIZE + city.rng.randrange(DISTRICT_SIZE),
                    row * DISTRICT_SIZE + city.rng.randrange(DISTRICT_SIZE))
    goal = city.random_corner()
    if blocks_between(origin, goal) < 3:
        return
    patience = city.rng.randint(60, 140)
    is_regular = city.rng.random() < 0.2
    city.riders.append(Rider(city.new_id(), origin, goal, city.tick, patience, is_regular))


def take_calls(city: City) -> None:
    for index, district in enumerate(city.districts):
        if city.rng.random() < chance_of_call(city, district):
            add_rider(city, index)


def urgency(city: City, rider: Rider) -> int:
    waited = city.tick - rider.called_at
    return waited + 25 if rider.is_regular else waited


def is_free(cab: Cab) -> bool:
    return cab.duty is Duty.IDLE and cab.delay == 0 and cab.fuel >= 12


def closest_cab(cabs: list[Cab], place: Corner) -> Cab | None:
    best, least = None, 20
    for cab in cabs:
        blocks = blocks_between(cab.place, place)
        if blocks < least:
            best, least = cab, blocks
    return best


def quote(city: City, rider: Rider) -> float:
    fare = 3.0 + 0.6 * blocks_between(rider.origin, rider.goal)
    fare *= city.firm.tariff * city.district_at(rider.origin).surge
    if rider.is_regular:
        fare *= 0.9
    return round(fare, 2)


def assign_cabs(city: City) -> None:
    free = [cab for cab in city.cabs if is_free(cab)]
    waiting = [rider for rider in city.riders if rider.cab is None]
    waiting.sort(key=lambda rider: -urgency(city, rider))
    for rider in waiting[:12]:
        cab = closest_cab(free, rider.origin)
        if cab is None:
            continue
        free = [other for other in free if other is not cab]
        cab.duty = Duty.FETCHING
        cab.goal = rider.origin
        cab.rider = rider
        rider.cab = cab
        rider.fare = quote(city, rider)


def release(cab: Cab) -> None:
    if cab.rider:
        cab.rider.cab = None
    cab.rider = None
    cab.goal = None
    cab.duty = Duty.IDLE


def rate(city: City, stars: float) -> None:
    city.firm.rating = clamp(city.firm.rating * 0.995 + stars * 0.005, 1, 5)


def pick_up(city: City, cab: Cab, rider: Rider) -> None:
    rate(city, 5 - 2 * (city.tick - rider.called_at) / rider.patience)
    cab.duty = Duty.CARRYING
    cab.goal = rider.goal
    cab.delay = 2


def tip_for(city: City, cab: Cab, rider: Rider) -> float:
    if city.rng.random() > 0.4:
        return 0.0
    share = 0.15 if cab.trips >= 22 else 0.1
    return rider.fare * share


def drop_off(city: City, cab: Cab, rider: Rider) -> None:
    city.firm.cash += rider.fare + tip_for(city, cab, rider)
    cab.trips += 1
    release(cab)
    city.riders = [other for other in city.riders if other is not rider]


def lose_impatient_riders(city: City) -> None:
    staying = []
    for rider in city.riders:
        if rider.cab or city.tick - rider.called_at <= rider.patience:
            staying.append(rider)
            continue
        city.firm.lost_riders += 1
        rate(city, 2)
    city.riders = staying
