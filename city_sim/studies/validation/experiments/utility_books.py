"""What power costs the utility, and how well it covers its debt."""

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.results.summary import total
from city_sim.results.tables.ratios import debt_cover
from city_sim.studies.validation.replicates import Measures, Replicate, advance, experiment

_SETTLING_YEARS, _YEARS = 2, 3


@experiment(residents=30_000, most_seeds=4)
def utility_books(replicate: Replicate) -> Measures:
    """Over three years, after two rate cases."""
    city = replicate.city()
    advance(city, (_SETTLING_YEARS + _YEARS) * MONTHS_PER_YEAR)
    months = city.results.utility_monthly.tail(_YEARS * MONTHS_PER_YEAR)
    usd_per_kwh = total(months, "whole_cost_usd") / total(months, "billed_kwh")
    return {
        "whole_cost_of_power": usd_per_kwh * CENTS_PER_USD,
        "debt_cover": debt_cover(months) or 0.0,
    }
