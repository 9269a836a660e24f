"""Whether time grows in step with the number of events and buildings in a scenario.

Each kind is run at one size and at eight times that size, from reading the scenario to making the
tables. Time in step gives a ratio of up to 8, and time that grows with the square up to 64.
"""

import argparse
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

from city_sim import City, load_scenario

GROWTH, MOST_RATIO, REPEATS = 8, 12.0, 3
TOWN = {"months": 1, "city.residents": 300, "city.treasury_usd": 0}
RICH = {"city.treasury_usd": 1e12}

Settings = dict[str, Any]


def events(count: int, kind: str, /, **values: Any) -> Settings:
    """Spread over the first four weeks."""
    days = (date(2027, 1, 1) + timedelta(index % 28) for index in range(count))
    return {"events": [{"on": day, "kind": kind, **values} for day in days]}


def buildings(kind: str, count: int) -> Settings:
    return {"buildings": [{"kind": kind, "count": count}]}


def shock_a_day(count: int) -> Settings:
    """The run grows with them."""
    days = (date(2027, 1, 1) + timedelta(index) for index in range(count))
    shocks = [{"on": day, "kind": "demand_shock", "change": 0.01, "days": 1} for day in days]
    return {"events": shocks, "months": count // 30}


def orders_between_bonds(count: int) -> Settings:
    """Dear orders wait, while each bond pays for a cheap one that was waiting among them."""
    on = {"on": date(2027, 1, 10)}
    three = [
        on | {"kind": "build", "building": {"kind": "nuclear_plant"}},
        on | {"kind": "build", "building": {"kind": "house", "cost_usd": 1_000}},
        on | {"kind": "bond", "amount_usd": 1_000},
    ]
    return {"events": three * (count // 3)}


# The smaller size, and the settings for any size.
KINDS: dict[str, tuple[int, Callable[[int], Settings]]] = {
    "waiting orders": (600, lambda n: events(n, "build", building={"kind": "nuclear_plant"})),
    "orders between bonds": (600, orders_between_bonds),
    "paid orders": (600, lambda n: RICH | events(n, "build", building={"kind": "house"})),
    "orders on bonds": (600, lambda n: events(n, "build", building={"kind": "house"}, bond=True)),
    "bonds": (600, lambda n: events(n, "bond", amount_usd=1_000)),
    "demand shocks": (600, lambda n: events(n, "demand_shock", change=0.0001, days=5)),
    "a demand shock a day": (600, shock_a_day),
    "policy changes": (600, lambda n: events(n, "policy", set={"income_tax": 0.2})),
    "outages": (
        600,
        lambda n: (
            buildings("wind_farm", n) | events(n, "outage", plant="wind_farm", count=1, days=5)
        ),
    ),
    "demolitions": (
        600,
        lambda n: buildings("house", n) | events(n, "demolish", building="house", count=1),
    ),
    "building entries": (600, lambda n: {"buildings": [{"kind": "house"}] * n}),
    "followed households": (1_000, lambda n: {"city.residents": 3 * n, "trace.sample": n}),
    "chimneys": (4_000, lambda n: {"city.power": "none"} | buildings("coal_plant", n)),
    "wind farms among towers": (
        2_000,
        lambda n: {
            "buildings": [
                {"kind": "wind_farm", "count": n},
                {"kind": "apartments", "count": n, "height_m": 100},
            ]
        },
    ),
}


def seconds(settings: Settings) -> float:
    """The least CPU time of a few runs."""
    readings = []
    for _ in range(REPEATS):
        started = time.process_time()
        City(load_scenario("baseline", TOWN | settings), seed=1).run()
        readings.append(time.process_time() - started)
    return min(readings)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help=f"any of: {', '.join(KINDS)}")
    ratios = []
    print(f"| Kind | Sizes | Seconds | Ratio (at most {MOST_RATIO:g}) |\n|---|---|---|---|")
    for kind in parser.parse_args().kinds or KINDS:
        size, settings_for = KINDS[kind]
        small, large = seconds(settings_for(size)), seconds(settings_for(GROWTH * size))
        ratios.append(large / small)
        sizes = f"{size:,} and {GROWTH * size:,}"
        print(f"| {kind} | {sizes} | {small:.2f} and {large:.2f} | {ratios[-1]:.1f} |", flush=True)
    return int(max(ratios) > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
