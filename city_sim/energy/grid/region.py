"""The neighbours and buyers of a scenario, as records."""

from city_sim.core.names import PLANT_SOURCES, Side, Source, label
from city_sim.core.tables import Record, Rows, new_record, new_rows
from city_sim.core.units import GRAMS_PER_TONNE, KWH_PER_MWH
from city_sim.dispatch.resources import STANDARD_RESOURCES
from city_sim.energy.grid.layouts import BUYER, OWN_BACKUP, REGION
from city_sim.scenario.plants import is_usual
from city_sim.scenario.setup import Setup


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
    _price_own_plants(region, setup)
    set_prices(region, {}, 0.0)
    own = {
        OWN_BACKUP + each: region.own_carbon_g_per_kwh[each] for each in (Source.COAL, Source.GAS)
    }
    carbon_of = own | dict(enumerate(region.carbon_g_per_kwh))
    # The sorts are stable, which settles ties: coal first, then gas, then the listed order.
    region.backup_orders[:] = [
        [
            *sorted(own, key=lambda backup: region.own_usd_per_kwh[backup - OWN_BACKUP]),
            *sorted(sides, key=lambda side: region.price_multiplier[side]),
        ],
        sorted([*own, *sides], key=lambda backup: carbon_of[backup]),
    ]
    return region


def set_prices(region: Record, scales: dict[str, float], carbon_usd_per_tonne: float) -> None:
    """`scales` has what fuel price events multiply each fuel's usual price by."""
    region.own_usd_per_kwh[:] = region.usual_own_usd_per_kwh
    for source in (Source.COAL, Source.GAS):
        region.own_usd_per_kwh[source] *= scales.get(label(source), 1.0)
    region.import_scale = scales.get("imports", 1.0)
    region.carbon_usd_per_g = carbon_usd_per_tonne / GRAMS_PER_TONNE
    # "Cheapest" runs the city's own plants first, and of those the one with the cheaper fuel.
    own = sorted((Source.COAL, Source.GAS), key=lambda source: region.own_usd_per_kwh[source])
    region.backup_orders[0, : len(own)] = [OWN_BACKUP + source for source in own]


def _price_own_plants(region: Record, setup: Setup) -> None:
    energy, hourly = setup.params["energy"], setup.params["hourly"]
    grams = energy["carbon_g_per_kwh"] | hourly["more_carbon_g_per_kwh"]
    region.own_carbon_g_per_kwh[:] = [grams[label(source)] for source in PLANT_SOURCES]
    costs = region.usual_own_usd_per_kwh
    costs[Source.COAL] = (
        energy["coal_fuel_cost_at_full_dispatch"] / energy["coal_full_dispatch_kwh_month"]
    )
    for source, name in ((Source.GAS, "natural_gas"), (Source.CLEAN_FIRM, "clean_firm")):
        usual = STANDARD_RESOURCES[name].cost_usd_per_mwh / KWH_PER_MWH
        costs[source] = usual * hourly["running_cost_multipliers"][label(source)]
    if books := setup.rule("UtilityBooks"):
        costs[Source.NUCLEAR] = books["fuel_usd_per_kwh"]["nuclear"]
        if is_usual(setup.settings, "coal_fuel_cost_at_full_dispatch"):
            costs[Source.COAL] = books["fuel_usd_per_kwh"]["coal"]


def price_purchases(setup: Setup, params: Record) -> None:
    """A utility with books buys at one real price, unless the scenario has its own brackets."""
    books = setup.rule("UtilityBooks")
    if books and is_usual(setup.settings, "import_rate_brackets"):
        for name in ("first_usd", "second_usd", "rest_usd"):
            params["import_rate_brackets"][name] = books["purchases_usd_per_kwh"]


def buyer_rows(setup: Setup) -> Rows:
    """The buyers in the order they are served: by price, and as listed where prices tie."""
    prices = setup.params["energy"]["export_prices"]
    if (books := setup.rule("UtilityBooks")) and is_usual(setup.settings, "export_prices"):
        prices = dict.fromkeys(prices, books["exports_usd_per_kwh"])
    in_order = sorted(enumerate(setup.buyers), key=lambda listed: -prices[listed[1].wants])
    rows = new_rows(BUYER, len(in_order))
    for row, (listed, buyer) in zip(rows, in_order, strict=True):
        via = [Side[side.upper()] for side in dict.fromkeys(buyer.via)]
        row.listed, row.source = listed, Source[buyer.wants.upper()]
        row.wants_kwh, row.price_usd = buyer.kwh_day, prices[buyer.wants]
        row.routes, row.via[: len(via)] = len(via), via
    return rows
