"""The neighbours and buyers of a scenario, as records."""

from city_sim.core.names import Side, Source
from city_sim.core.tables import Record, Rows, new_record, new_rows
from city_sim.grid.layouts import BUYER, COAL_BACKUP, REGION
from city_sim.scenario.scenario import Setup


def region_record(setup: Setup) -> Record:
    region = new_record(REGION)
    rates = setup.params["energy"]["carbon_g_per_kwh"]
    listed = [Side[neighbour.side.upper()] for neighbour in setup.neighbours]
    for side, neighbour in zip(listed, setup.neighbours, strict=True):
        carbon = neighbour.carbon_g_per_kwh
        region.has_neighbour[side] = True
        region.price_multiplier[side] = neighbour.price_multiplier
        region.carbon_g_per_kwh[side] = rates["imports"] if carbon is None else carbon
        region.spare_kwh[side] = neighbour.spare_kwh_day
    sides = [*listed, *(side for side in Side if side not in listed)]
    carbon_of = {COAL_BACKUP: rates["coal"], **dict(enumerate(region.carbon_g_per_kwh))}
    # Both sorts are stable, which settles ties: coal first, then the listed order.
    region.backup_orders[:] = [
        [COAL_BACKUP, *sorted(sides, key=lambda side: region.price_multiplier[side])],
        sorted([COAL_BACKUP, *sides], key=lambda backup: carbon_of[backup]),
    ]
    return region


def buyer_rows(setup: Setup) -> Rows:
    """The buyers in the order they are served: by price, and as listed where prices tie."""
    prices = setup.params["energy"]["export_prices"]
    in_order = sorted(enumerate(setup.buyers), key=lambda listed: -prices[listed[1].wants])
    rows = new_rows(BUYER, len(in_order))
    for row, (listed, buyer) in zip(rows, in_order, strict=True):
        via = [Side[side.upper()] for side in dict.fromkeys(buyer.via)]
        row.listed, row.source = listed, Source[buyer.wants.upper()]
        row.wants_kwh, row.price_usd = buyer.kwh_day, prices[buyer.wants]
        row.routes, row.via[: len(via)] = len(via), via
    return rows
