"""Whether a generated town's jobs can last.

Only farms, factories and software sell outside. Local trades live on what those bring in, and
public staff on its taxes, so both scale with exporters' pay. The default mix is in balance, and any
other is measured against it. `tests/scenario/test_job_mix.py` holds these estimates against runs.
"""

from collections.abc import Iterable, Iterator

from city_sim.core.names import CIVIC_LETTERS, PRIVATE_LETTERS
from city_sim.scenario.catalogue import catalogue
from city_sim.scenario.setup import Setup

_Mix = dict[str, float]  # by sector
_KEY = "params.town.starting_jobs_by_sector"
# The default town's books, in dollars a month for each job, without public pay and public works.
_PRIVATE_INCOME_USD, _SALES_TAX_AND_POWER_BILLS_USD, _PENSIONS_AND_UPKEEP_USD = 5_600, 640, 590
# Less than these is within what chance and the treasury's reserve absorb.
_MOST_JOBS_LOST, _MOST_DEFICIT = 0.15, 0.05
_JOBS_PER_RESIDENT, _HOMES_PER_RESIDENT = 0.5, 0.41  # about the most in a generated town


def job_mix_cautions(setup: Setup) -> Iterator[str]:
    weights = setup.params["town"]["starting_jobs_by_sector"]
    default = catalogue()["town"]["starting_jobs_by_sector"].value
    if not setup.city["residents"] or weights == default:
        return
    if setup.rule("TownProfile") or setup.rule("OutsideTrade"):
        return  # these weights are idle, or balanced
    if not any(weights.values()):
        yield f"{_KEY} gives the town no jobs."
        return
    mix, usual = _shares(weights), _shares(default)
    yield from _too_few_exporters(setup, mix, usual)
    yield from _no_water_works(setup, mix)


def _chosen(by_sector: dict[str, int]) -> list[str]:
    return [letter for letter, is_chosen in by_sector.items() if is_chosen]


def _too_few_exporters(setup: Setup, mix: _Mix, usual: _Mix) -> Iterator[str]:
    wages = setup.params["economy"]["monthly_market_wage_by_sector"]

    def pay_usd(shares: _Mix, letters: Iterable[str]) -> float:
        return float(sum(shares[letter] * wages[letter] for letter in letters))

    exporters = _chosen(setup.params["economy"]["sells_outside_by_sector"])
    usual_exporters = _chosen(catalogue()["economy"]["sells_outside_by_sector"].value)
    base = pay_usd(mix, exporters) / (pay_usd(usual, usual_exporters) or 1)
    local = [letter for letter in PRIVATE_LETTERS if letter not in exporters]
    lost = sum(max(0, mix[letter] - usual[letter] * base) for letter in local)
    public_pay = pay_usd(mix, CIVIC_LETTERS)
    income = setup.policy["income_tax"] * (_PRIVATE_INCOME_USD * base + public_pay)
    income += _SALES_TAX_AND_POWER_BILLS_USD * base
    covered = income / (public_pay + _PENSIONS_AND_UPKEEP_USD)
    faults = []
    if lost > _MOST_JOBS_LOST:
        faults.append(f"Roughly {lost:.0%} of all jobs are in local trades that lack customers.")
    if covered < 1 - _MOST_DEFICIT:
        public = sum(mix[letter] for letter in CIVIC_LETTERS)
        faults.append(
            f"With {public:.0%} of jobs on the public payroll, the city's income will cover "
            f"roughly {covered:.0%} of its bills."
        )
    if faults:
        own = sum(mix[letter] for letter in exporters)
        needed = sum(usual[letter] for letter in usual_exporters)
        yield (
            f"The town cannot hold the job mix in {_KEY}. It lives on what the sectors "
            f"{', '.join(exporters)} sell outside, and they have {own:.0%} of its jobs, against "
            f"{needed:.0%} by default. {' '.join(faults)}"
        )


def _no_water_works(setup: Setup, mix: _Mix) -> Iterator[str]:
    """The generator builds no kind whose part of its sector's jobs would be too few to staff it."""
    residents, water = setup.city["residents"], setup.params["companies"]
    jobs = {letter: share * residents * _JOBS_PER_RESIDENT for letter, share in mix.items()}
    works = setup.blueprints["water_works"]
    weights = sum(plan.town_share for plan in setup.blueprints.values() if "P" in plan.sectors)
    least_staff = works.seats * setup.params["town"]["smallest_workplace_share"]
    is_listed = any(each.plan(setup.blueprints).water_m3_day for each in setup.buildings)
    if is_listed or jobs["P"] * works.town_share > least_staff * weights:
        return
    needed = residents * _HOMES_PER_RESIDENT * water["water_m3_per_home"]
    needed += sum(
        jobs[letter] * m3 for letter, m3 in water["water_m3_per_worker_by_sector"].items()
    )
    if needed > water["wells_m3_day"]:
        yield (
            f"The town cannot hold the job mix in {_KEY}. It has too few jobs in city services (P) "
            f"to be given a water works, and its wells give {water['wells_m3_day']:,.0f} of the "
            f"roughly {needed:,.0f} cubic metres a day that it needs."
        )


def _shares(weights: _Mix) -> _Mix:
    return {letter: weight / sum(weights.values()) for letter, weight in weights.items()}
