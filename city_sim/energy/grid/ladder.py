"""Who gets the day's supply: civic buildings, homes, shops, then industry."""

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.kernel import kernel
from city_sim.core.names import Rung
from city_sim.core.tables import Floats, Record, Rows

# A draw that fits exactly on paper may miss by a rounding error in binary.
_ROUNDING = 1e-12


@kernel
def fits(kwh: float, room_kwh: float, scale_kwh: float) -> bool:
    return kwh <= room_kwh + scale_kwh * _ROUNDING


@kernel
def _count_lit(queue: Rows, season: float, left_kwh: float, supply_kwh: float) -> int:
    """How many of a rung are lit. The first that does not fit, and all newer ones, stay dark."""
    low, high = 0, len(queue)
    while low < high:
        middle = (low + high) // 2
        if fits(queue[middle].running_kwh * season, left_kwh, supply_kwh):
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def serve_ladder(
    day: Record, totals: Record, civic: Rows, homes: Rows, season: float, load: Floats
) -> None:
    """Civic buildings and homes are lit whole. Shops, then industry, share what is left."""
    day.supply_kwh = totals.supply_kwh
    supply = totals.supply_kwh + day.battery_kwh
    for rung in (Rung.CIVIC, Rung.HOMES, Rung.SHOPS, Rung.INDUSTRY):
        scale = season * load[rung]
        asked = totals.draw_kwh[rung] * scale
        left = max(0.0, supply - day.delivered_kwh)
        if rung == Rung.CIVIC:
            day.civic_lit = _count_lit(civic, scale, left, supply)
            served = civic[day.civic_lit - 1].running_kwh * scale if day.civic_lit else 0.0
        elif rung == Rung.HOMES:
            day.homes_lit = _count_lit(homes, scale, left, supply)
            served = homes[day.homes_lit - 1].running_kwh * scale if day.homes_lit else 0.0
        else:
            served = asked if fits(asked, left, supply) else left
        day.asked_kwh[rung], day.served_kwh[rung] = asked, served
        day.demand_kwh += asked
        day.delivered_kwh += served
        day.short = day.short or served < asked
    if day.homes_lit < len(homes):
        lit_dwellings = homes[day.homes_lit - 1].running_homes if day.homes_lit else 0
        day.dark_homes = homes[len(homes) - 1].running_homes - lit_dwellings


@kernel
def darken(building: Record, hours: int, share_lost: float, today: int) -> None:
    building.dark_days += 1
    building.all_dark_days += 1
    building.dark_hours += hours
    building.unlit_days += share_lost
    building.last_dark_on = today


@kernel
def mark_dark(queue: Rows, lit: int, buildings: Rows, today: int) -> None:
    for index in range(lit, len(queue)):
        darken(buildings[queue[index].building], np.int64(HOURS_PER_DAY), 1.0, today)  # type: ignore[arg-type]
