"""An hour of a site: one meter with panels, a battery or a generator behind it."""

import math
from enum import IntEnum

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.kernel import kernel
from city_sim.core.names import Use
from city_sim.core.tables import Floats, Ints, Record, Rows, record_type

SITE = record_type(
    building=np.int64,
    household=np.int64,  # NO_ROW on the building's own meter
    rung=np.int64,
    solar_kw=np.float64,
    battery_kwh=np.float64,
    generator_kw=np.float64,
)

# What a battery may do in an hour, by the tariff. A day of one price allows both.
MAY_CHARGE, MAY_DISCHARGE = 1, 2
ONE_PRICE = MAY_CHARGE | MAY_DISCHARGE
_CAR = Use.CAR_CHARGING.value


class Flow(IntEnum):
    """What is added up for each site, in kWh but for the last two.

    MADE + DISCHARGED + GENERATED = SAVED + EXPORTED + CHARGED + RIDDEN
    """

    MADE = 0  # by its panels
    DISCHARGED = 1
    GENERATED = 2
    SAVED = 3  # that the grid would have delivered; below 0 where a battery charges from it
    EXPORTED = 4
    CHARGED = 5
    RIDDEN = 6  # that the grid would have failed to deliver
    LACKED = 7
    CUT_OFF_HOURS = 8
    DARK_HOURS = 9


@kernel
def _charging_kwh(site: Record, stored: float, spare: float, plan: int, terms: Record) -> float:
    """What a battery wants in an hour on the grid, or below 0 would give. `spare` is sun less load.

    It stores spare sun, and meets the load in dear hours. With panels it takes only its reserve
    from the grid, to leave room for the sun. Without, it fills up in cheap hours.
    """
    one_way = math.sqrt(terms.battery_round_trip)
    reserve = site.battery_kwh * terms.battery_reserve_share
    is_worth_using = plan == MAY_DISCHARGE or (plan == ONE_PRICE and site.solar_kw > 0)
    if spare < 0 and is_worth_using and stored > reserve:
        return float(max(spare, (reserve - stored) * one_way))
    lacking = (reserve if site.solar_kw else site.battery_kwh) - stored
    if lacking > 0 and plan & MAY_CHARGE:
        return float(
            max(spare, min(lacking / one_way, site.battery_kwh / terms.battery_charging_hours))
        )
    return max(0.0, spare)


@kernel
def simulate_hours(
    sites: Rows,
    draws: Floats,
    levels: Floats,
    patterns: Ints,
    served: Floats,
    loads: Floats,
    sun: Floats,
    plan: Ints,
    stored_kwh: Floats,
    flows: Floats,
    terms: Record,
) -> Floats:
    """Runs whole days, adding to `flows` and moving `stored_kwh`.

    `levels` is by site and day, `served` by pattern and hour, and `loads` by hour, rung and use.
    It returns, by site and hour: what would come off the meter and what would be exported if the
    site were lit, and then what its meter did read.
    """
    found, one_way = np.zeros((3, len(sites), len(sun))), math.sqrt(terms.battery_round_trip)
    for index in range(len(sites)):
        site, stored, pattern = sites[index], stored_kwh[index], patterns[index]
        power, rung = site.battery_kwh * terms.battery_kw_per_kwh, site.rung
        made = saved = exported = charged = discharged = 0.0
        for hour in range(len(sun)):
            level, load = levels[index, hour // HOURS_PER_DAY], 0.0
            if not level:  # it is demolished, or switched off
                continue
            for use in range(draws.shape[1]):
                load += draws[index, use] * loads[hour, rung, use]
            load, shining, taken = load * level, site.solar_kw * sun[hour], 0.0
            room = min(power, max(0.0, site.battery_kwh - stored) * (1 / one_way))
            if power:
                wanted = _charging_kwh(site, stored, shining - load, plan[hour], terms)
                taken = max(-power, min(wanted, room))
            net, got = load - shining + taken, served[pattern, hour]
            own, offered = load - max(0.0, net), max(0.0, -net)
            found[0, index, hour], found[1, index, hour] = own, offered
            found[2, index, hour] = got * net
            if got < 1:
                shining, ridden, dark = shining - (1 - got) * offered, (1 - got) * own, 0.0
                if not got and power:  # a car can wait
                    car = draws[index, _CAR] * loads[hour, rung, _CAR] * level
                    sunshine = site.solar_kw * sun[hour]
                    needed = min(max(0.0, load - car), sunshine + power)
                    taken = max(-stored * one_way, min(sunshine - needed, room))
                    ridden = min(needed, sunshine - taken)
                    shining, dark = ridden + taken, 1 - ridden / needed if needed else 0.0
                elif not got:  # panels stop with the grid, unless a battery keeps them going
                    shining, ridden, dark = 0.0, 0.0, 1.0
                _add_shortage(flows[index], site, got, (1 - got) * load, ridden, dark)
            stored = max(0.0, stored + taken * (one_way if taken > 0 else 1 / one_way))
            made, saved, exported = made + shining, saved + got * own, exported + got * offered
            charged, discharged = charged + max(0.0, taken), discharged + max(0.0, -taken)
        stored_kwh[index] = stored
        flows[index, Flow.MADE.value] += made
        flows[index, Flow.SAVED.value] += saved
        flows[index, Flow.EXPORTED.value] += exported
        flows[index, Flow.CHARGED.value] += charged
        flows[index, Flow.DISCHARGED.value] += discharged
    return found


@kernel
def _add_shortage(
    flows: Floats, site: Record, got: float, short: float, ridden: float, dark: float
) -> None:
    """A generator makes up what sun and battery leave of an hour's shortfall."""
    lacked = max(0.0, short - ridden)
    generated = min(lacked, site.generator_kw)
    flows[Flow.GENERATED.value] += generated
    flows[Flow.RIDDEN.value] += ridden + generated
    flows[Flow.LACKED.value] += lacked - generated
    flows[Flow.CUT_OFF_HOURS.value] += not got
    flows[Flow.DARK_HOURS.value] += dark
