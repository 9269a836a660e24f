"""What came of the city's building orders, kind by kind."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from city_sim.core.words import counted, in_words, money
from city_sim.results.report.findings.periods import end_of_run
from city_sim.results.run_tables import RunTables
from city_sim.scenario.keys.events import Build
from city_sim.scenario.scenario import setup_of

# No table but the log says when an order was paid for, and a building may since have gone.
_STARTED = re.compile(r"Ordered ([\d,]+) × (\w+) for \$([\d,]+).* from (\d{4}-\d\d-\d\d)")


@dataclass(frozen=True)
class _Start:
    count: int
    usd: int
    ready: date


def order_sentences(results: RunTables, orders: list[Build]) -> list[tuple[date, str]]:
    """Each with the date of its first order."""
    starts, by_kind = defaultdict(list), defaultdict(list)
    for text in results.log.filter(topic="building")["text"]:
        if found := _STARTED.match(text):
            count, usd = (int(found[at].replace(",", "")) for at in (1, 3))
            starts[found[2]].append(_Start(count, usd, date.fromisoformat(found[4])))
    for order in orders:
        by_kind[order.building.kind].append(order)
    end = end_of_run(results)
    setup = setup_of(results.scenario)
    plants = {kind for kind in by_kind if setup.blueprints[kind].supplies != "none"}
    of_the_utility = plants if setup.rule("UtilityBooks") else set()
    return [
        (own[0].on, _sentence(own, starts[kind], end, kind in of_the_utility))
        for kind, own in by_kind.items()
    ]


def _sentence(orders: list[Build], starts: list[_Start], end: date, by_the_utility: bool) -> str:
    wanted = sum(order.building.count for order in orders)
    what = counted(wanted, in_words(orders[0].building.kind))
    who = "utility" if by_the_utility else "city"
    said = f"The {who} ordered {what} {_when(orders[0].on, orders[-1].on)}"
    if starts:
        bonds = [order.bond or by_the_utility for order in orders]
        borrowed = ", all borrowed" if all(bonds) else ", partly borrowed" if any(bonds) else ""
        said += f", and paid {money(sum(start.usd for start in starts))}{borrowed}"
    ready = sorted(start.ready for start in starts if start.ready < end)
    started = sum(start.count for start in starts)
    finished = sum(start.count for start in starts if start.ready < end)
    fates = (
        (finished, f"opened {_when(ready[0], ready[-1])}" if ready else ""),
        (started - finished, "had not opened when the run ended"),
        (wanted - started, "never started, for want of money"),
    )
    whole = "It" if wanted == 1 else "They"
    told = [
        f"{whole if count == wanted else f'{count:,}'} {fate}." for count, fate in fates if count
    ]
    return " ".join([f"{said}.", *told])


def _when(first: date, last: date) -> str:
    return f"on {first}" if first == last else f"between {first} and {last}"
