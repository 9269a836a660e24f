"""Makes a stored run again from its scenario, and says whether it repeats and why it may not."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from city_sim.core.errors import InputError
from city_sim.core.names import BY_HAND
from city_sim.core.words import counted, listed
from city_sim.results.folders.checksums import checksum
from city_sim.results.folders.differences import TableDifference, first_difference
from city_sim.results.folders.provenance import entries_in, versions, versions_in
from city_sim.results.folders.reading import StoredRun
from city_sim.results.folders.swap import SCENARIO_FILE
from city_sim.results.panels import panel_name, roster_name
from city_sim.results.results import Results
from city_sim.results.run_tables import scan
from city_sim.simulation.city import City, city_with
from city_sim.simulation.own_code.code import Code

_OF_THE_FOLLOWED = ("traces", "households_monthly")
_NOT_IN_THE_SCENARIO = (BY_HAND, "fork")  # topics of the log
_NO_CHANGES = (
    f"The versions, any code and the folder's {SCENARIO_FILE} are as they were. The files that it "
    "was made from were not opened again."
)


@dataclass(frozen=True)
class Reproduction:
    months: int
    tables: int  # how many were compared
    differences: list[TableDifference]  # each table's first, the earliest first
    not_compared: dict[str, str]  # why, by table
    changes: list[str]  # in versions and inputs, and what the scenario does not hold

    @property
    def repeats(self) -> bool:
        return not self.differences

    def sentences(self) -> Iterator[str]:
        if self.repeats:
            length = counted(self.months, "month")
            yield f"The run repeats: {counted(self.tables, 'table')} are identical over {length}."
        else:
            first, *others = self.differences
            when = f", in {first.month:%Y-%m}" if first.month else ""
            yield "The run does not repeat."
            yield f"The first difference is in {first.table}{when}: {first.what}."
            if others:
                yield f"Tables that also differ: {listed([each.table for each in others])}."
        for why in dict.fromkeys(self.not_compared.values()):
            names = [name for name, each in self.not_compared.items() if each == why]
            yield f"Not compared: {listed(names, len(names))}, since {why}"
        yield from self.changes or [_NO_CHANGES]
        if not (self.repeats or self.changes):
            yield (
                "The run may have been changed from Python, as by setting an attribute of a rule "
                "or an agent, or its code may read a file or use chance that the seed does not fix."
            )


def reproduce_run(run: StoredRun, code: Code) -> Reproduction:
    """`code` is what the user gave. The folder holds only names, and nothing in it is run."""
    stored = run.results()
    city = city_with(code, code.switched_on(stored.scenario))
    not_compared = _live_again(city, run.facts, stored.city_monthly.height)
    if run.facts.get("followed_from_python"):
        not_compared |= dict.fromkeys(_OF_THE_FOLLOWED, "agents were followed from Python.")
    again, names = city.results, [name for name in run.table_names if name not in not_compared]
    with run.unchanged():
        found = [_difference(name, run, again) for name in names]
    differences = sorted(filter(None, found), key=lambda each: each.month or date.max)
    changes = [*_of_versions(run.facts), *_of_inputs(run, code), *_beyond_the_scenario(stored)]
    return Reproduction(city.months_closed, len(names), differences, not_compared, changes)


def _live_again(city: City, facts: dict[str, Any], months: int) -> dict[str, str]:
    """Records what the run recorded, from the same days. Gives the panels that it could not."""
    requests = entries_in(facts, "recorded", "on", "kind", "attributes", "sample")
    failed: dict[str, str] = {}
    while True:
        for each in (each for each in requests if each["on"] == city.today.isoformat()):
            try:
                city._state.panels.record(each["kind"], each["attributes"], each["sample"])
            except InputError:
                table, why = panel_name(each["kind"]), "they hold what was set from Python."
                failed |= dict.fromkeys((table, roster_name(table)), why)
        if city.months_closed >= months:
            return failed
        city.step()


def _difference(name: str, run: StoredRun, again: Results) -> TableDifference | None:
    if name not in again.table_names:
        return TableDifference(name, None, "the new run has no such table")
    return first_difference(name, run.scan(name), scan(again, name))


def _of_versions(facts: dict[str, Any]) -> Iterator[str]:
    then, now = versions_in(facts), versions()
    changed = [f"{n} was {then[n]} and is {now[n]}" for n in now if then.get(n, now[n]) != now[n]]
    if changed:
        yield f"Versions differ: {'; '.join(changed)}."
    if "versions" not in facts:
        yield "An earlier build of city_sim made the run, and recorded no libraries or inputs."
    for each in entries_in(facts, "earlier_versions", "until", "versions"):
        yield f"The run was resumed on {each['until']}, and other versions made the months before."


def _of_inputs(run: StoredRun, code: Code) -> Iterator[str]:
    """Data files are not opened again: the scenario holds what was read from them."""
    if run.facts.get("scenario_sha256") not in (None, checksum(run.folder / SCENARIO_FILE)):
        yield f"{SCENARIO_FILE} has been edited since the run wrote it."
    if "inputs" not in run.facts:
        return
    inputs = entries_in(run.facts, "inputs", "kind", "name", "sha256")
    used = [each["sha256"] for each in inputs if each["kind"] == "code"]
    names = [each["name"] for each in inputs if each["kind"] == "code"]
    for file in code.files():
        if names.count(file.name) > 1:
            yield f"The run used more than one version of {file.name}."
        if file.sha256 not in used:
            yield (
                f"{file.name} differs from the code that the run used."
                if used
                else f"The run's code came from no file, so {file.name} may differ from it."
            )


def _beyond_the_scenario(stored: Results) -> Iterator[str]:
    notices = stored.log.filter(pl.col("topic").is_in(_NOT_IN_THE_SCENARIO))
    for on, text in notices.select("date", "text").rows():
        yield f"The scenario does not hold what was done from Python. {on}: {text}"
