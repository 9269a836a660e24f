"""Where the delivered power comes from, and its fuel and carbon."""

from city_sim.core.kernel import kernel
from city_sim.core.names import Source
from city_sim.core.tables import Record
from city_sim.grid.layouts import COAL_BACKUP


@kernel
def cover_delivery(day: Record, totals: Record, region: Record, backup_order: int) -> None:
    """Wind, solar and nuclear run first. The backup order meets the rest."""
    day.local_supply_kwh = totals.output_kwh.sum()
    needed = day.delivered_kwh
    for source in (Source.WIND, Source.SOLAR, Source.NUCLEAR):
        day.used_kwh[source] = min(needed, totals.output_kwh[source])
        needed -= day.used_kwh[source]
    for backup in region.backup_orders[backup_order]:
        if backup == COAL_BACKUP:
            day.used_kwh[Source.COAL] = min(needed, totals.output_kwh[Source.COAL])
            needed -= day.used_kwh[Source.COAL]
        else:
            day.imported_kwh[backup] = min(needed, totals.importable_kwh[backup])
            needed -= day.imported_kwh[backup]


@kernel
def coal_burned_kwh(day: Record) -> float:
    return float(day.used_kwh[Source.COAL] + day.exported_kwh[Source.COAL])


@kernel
def fuel_cost_usd(day: Record, params: Record) -> float:
    """Coal pays for its fuel whether the city or a buyer gets the power."""
    usd_per_kwh = params.coal_fuel_cost_at_full_dispatch / params.coal_full_dispatch_kwh_month
    return float(coal_burned_kwh(day) * usd_per_kwh)


@kernel
def carbon_g_per_kwh(day: Record, region: Record, params: Record) -> float:
    """The mean over what the city used, with each import at its seller's figure."""
    if day.delivered_kwh == 0.0:
        return 0.0
    rates = params.carbon_g_per_kwh
    grams = (
        day.used_kwh[Source.WIND] * rates.wind
        + day.used_kwh[Source.SOLAR] * rates.solar
        + day.used_kwh[Source.NUCLEAR] * rates.nuclear
        + day.used_kwh[Source.COAL] * rates.coal
    )
    for side in range(len(day.imported_kwh)):
        grams += day.imported_kwh[side] * region.carbon_g_per_kwh[side]
    return float(grams / day.delivered_kwh)
