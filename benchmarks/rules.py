"""What a rule that pays every household each month adds to a run, written on whole columns."""

import sys
import time
from statistics import median

from city_sim import City, Column, Household, Output, Rule, load_scenario

RESIDENTS, MONTHS, ROUNDS = 100_000, 24, 7
MOST_ADDED = 0.10


class Dividend(Rule):
    usd: float = 10.0
    received_usd = Column(Household, 0.0)
    dividends = Output(paid_usd=float)

    def monthly(self, city):
        homes = city.select(Household)
        paid = city.pay("treasury", homes, self.usd * homes["adults"], purpose="dividend")
        self.received_usd[homes] += paid
        self.dividends.add(paid_usd=paid.sum())


def ratio() -> float:
    """The two cities take turns by the month, so that a busy spell slows both alike."""
    scenario = load_scenario("baseline", {"city.residents": RESIDENTS})
    cities, seconds = [City(scenario), City(scenario, rules=[Dividend])], [0.0, 0.0]
    for _ in range(MONTHS):
        for at, city in enumerate(cities):
            month, started = city.today.month, time.process_time()
            while city.today.month == month:
                city.step()
            seconds[at] += time.process_time() - started
    return seconds[1] / seconds[0]


if __name__ == "__main__":
    ratio()  # loads the kernels
    added = median(ratio() for _ in range(ROUNDS)) - 1
    print(f"The rule adds {added:.1%} at {RESIDENTS:,} residents. The target is {MOST_ADDED:.0%}.")
    sys.exit(added > MOST_ADDED)
