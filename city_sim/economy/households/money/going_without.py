"""A household's forecast of the month ahead, and the heating or cooling that it then gives up."""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.tables import NO_ROW, Floats, Ints, Record, Rows
from city_sim.energy.uses.dwellings import first_heating


@kernel
def heating_cut(short_usd: float, heating_usd: float, terms: Record) -> float:
    """The share of its heating and cooling that makes up what it lacks, as far as it can bear."""
    saving_usd = min(short_usd, heating_usd * terms.most_cut)
    return (
        saving_usd / heating_usd if saving_usd > 0 and saving_usd >= terms.least_saving_usd else 0.0
    )


@kernel
def short_usd(household: Record, energy_usd: float, terms: Record) -> float:
    """`energy_usd` is how much more than last month it expects power and fuel to cost."""
    needs_usd = (household.rent_cents + household.basics_cents) / CENTS_PER_USD + energy_usd
    means = household.cash.cents + household.nest_egg.cents
    means -= household.arrears_cents + household.power_arrears_cents
    return float(needs_usd * (1 + terms.savings_kept) - means / CENTS_PER_USD)


@kernel
def look_ahead(
    households: Rows,
    buildings: Rows,
    homes: Ints,
    draws: Floats,
    fuels: Floats,
    power: Floats,
    fuel: Floats,
    terms: Record,
    everyone: bool,
) -> tuple[Ints, Floats]:
    """The rows of those who would cut back, and for each its shortfall, heating cost and cut.

    `power` has the month's USD for a draw of each use, the part of that for heating and cooling,
    and the price of a kWh. `fuel` has its USD for a draw of heat and of water, by `Heating`.
    """
    rows, found, count = np.empty(len(homes), np.int64), np.empty((len(homes), 3)), 0
    dearest = fuel[0, 0], fuel[0, 1]
    for each in range(len(fuel)):
        dearest = max(dearest[0], fuel[each, 0]), max(dearest[1], fuel[each, 1])
    for row in range(len(homes)):
        if homes[row] == NO_ROW:
            continue
        household, heating_usd = households[row], 0.0
        more_usd = -household.power_kwh * power[2, 0] - household.fuel_bill_cents / CENTS_PER_USD
        for use in range(draws.shape[1]):
            more_usd += draws[row, use] * power[0, use]
            heating_usd += draws[row, use] * power[1, use]
        if row < len(fuels) and fuels[row, 0] + fuels[row, 1] > 0:
            # Most could pay for the dearest fuel, which saves a trip to their home's row.
            most_usd = more_usd + fuels[row, 0] * dearest[0] + fuels[row, 1] * dearest[1]
            if not everyone and short_usd(household, most_usd, terms) <= 0:
                continue
            heated_by = first_heating(buildings[homes[row]])
            heating_usd += fuels[row, 0] * fuel[heated_by, 0]
            more_usd += fuels[row, 0] * fuel[heated_by, 0] + fuels[row, 1] * fuel[heated_by, 1]
        short = short_usd(household, more_usd, terms)
        cut = heating_cut(short, heating_usd, terms)
        if cut or everyone:
            rows[count] = row
            found[count, 0], found[count, 1], found[count, 2] = short, heating_usd, cut
            count += 1
    return rows[:count], found[:count]
