"""What `check` adds for a town with a profile, which it has to build to know."""

from city_sim.cli.printing import aligned
from city_sim.core.words import wrapped
from city_sim.results.report.first_morning import first_morning_tables
from city_sim.scenario.reading.loading import changed
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.scenario.trial import without_users_code
from city_sim.simulation.city import City

_MOST_RESIDENTS = 250_000  # so that checking stays quick
_WIDTH = 80


def first_morning_report(scenario: Scenario, brief: bool = False) -> list[str]:
    """Raises `InputError` if the profile cannot be balanced."""
    lines = []
    if setup_of(scenario).city["residents"] > _MOST_RESIDENTS:
        scenario = changed(scenario, {"city.residents": _MOST_RESIDENTS}, "check")
        lines += ["", f"What follows is for the same town at {_MOST_RESIDENTS:,} residents."]
    for table in first_morning_tables(City(without_users_code(scenario)).results, brief):
        lines += ["", f"{table.title}:", wrapped(table.note, _WIDTH, "  ", "  ")]
        lines += [f"  {line}" for line in aligned([table.heading, *table.rows])]
    return [*lines, "", "--full lists every setting, part and flow."] if brief else lines
