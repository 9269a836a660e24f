"""Buying from the neighbours, and selling through them."""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.names import PLANT_SOURCE_COUNT, SIDE_COUNT, Source
from city_sim.core.tables import Floats, Record, Rows


@kernel
def import_cost_usd(day: Record, region: Record, params: Record) -> float:
    """The day's imports billed slice by slice, times the sellers' mean price multiplier."""
    imported = weighted = 0.0
    for side in range(SIDE_COUNT):
        imported += day.imported_kwh[side]
        weighted += day.imported_kwh[side] * region.price_multiplier[side]
    if imported == 0.0:
        return 0.0
    brackets = params.import_rate_brackets
    first_end = max(brackets.first_share * day.delivered_kwh, params.import_lifeline_kwh_daily)
    second_end = max((brackets.first_share + brackets.second_share) * day.delivered_kwh, first_end)
    first = min(imported, first_end)
    second = min(imported, second_end) - first
    rest = imported - first - second
    bill = first * brackets.first_usd + second * brackets.second_usd + rest * brackets.rest_usd
    return float(bill * weighted / imported)


@kernel
def _spare_after_reserve(day: Record, totals: Record, params: Record) -> Floats:
    """Each kind's unused output, less a reserve that is held back from the least valuable first."""
    spare = np.empty(PLANT_SOURCE_COUNT)
    reserve = max(0.0, params.reserve_margin_bands.comfortable) * day.delivered_kwh
    for source in (
        Source.GAS,
        Source.CLEAN_FIRM,
        Source.COAL,
        Source.SOLAR,
        Source.WIND,
        Source.NUCLEAR,
    ):
        unused = totals.output_kwh[source] - day.used_kwh[source]
        held = min(reserve, unused)
        spare[source] = unused - held
        reserve -= held
    return spare


@kernel
def sell_surplus(day: Record, totals: Record, buyers: Rows, params: Record, days: float) -> None:
    """Serves the buyers, best-paying first, as far as spare local power and the wires allow."""
    spare = _spare_after_reserve(day, totals, params)
    room = np.empty(SIDE_COUNT)
    for side in range(SIDE_COUNT):
        room[side] = totals.wires_kwh[side] - day.imported_kwh[side]
    for buyer in buyers:
        wanted = buyer.wants_kwh
        for route in range(buyer.routes):
            side = buyer.via[route]
            sold = min(wanted, spare[buyer.source], room[side])
            wanted -= sold
            spare[buyer.source] -= sold
            room[side] -= sold
            earned = sold * buyer.price_usd * (1 - params.export_transit_share)
            day.exported_kwh[buyer.source] += sold
            day.export_revenue_usd += earned
            buyer.bought_kwh += sold * days
            buyer.paid_usd += earned * days
