"""The published figures and the bands in params/validation, and the experiments behind them."""

import math
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from city_sim.core.system.resources import data_folder
from city_sim.studies.validation.replicates import TOWNS, Experiment


@dataclass(frozen=True, kw_only=True)
class Target:
    """One table of a targets' file. docs/validation.md says what each key means."""

    name: str
    topic: str  # its file, and the file in experiments/ that has its experiment
    experiment: str
    measures: str
    unit: str
    towns: tuple[str, ...] = TOWNS
    low: float | None = None
    high: float | None = None
    published: str = ""
    source: str = ""
    guided_calibration: bool | list[str] | None = None  # a list names the towns
    if_missed: str = ""
    one_sided: str = ""  # what wrong model a band with one end would catch
    not_judged: str = ""  # why it has no band
    every_seed: bool = False  # a stability check; for any other target the mean must hold

    @property
    def has_band(self) -> bool:
        return self.low is not None or self.high is not None

    def guided(self, town: str) -> bool | None:
        towns = self.guided_calibration
        return town in towns if isinstance(towns, list) else towns

    def admits(self, value: float) -> bool:
        """A value that could not be measured is NaN, and misses."""
        low = -math.inf if self.low is None else self.low
        return bool(low <= value <= (math.inf if self.high is None else self.high))


def find_experiment(topic: str, name: str) -> Experiment:
    found: Experiment = getattr(import_module(f"{__package__}.experiments.{topic}"), name)
    return found


def read_tables(name: str) -> dict[str, dict[str, Any]]:
    path = data_folder("params") / "validation" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def read_folder(folder: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each table of each file, after the file's name and its own."""
    for path in sorted((data_folder("params") / "validation" / folder).glob("*.toml")):
        for name, table in read_tables(f"{folder}/{path.stem}").items():
            yield path.stem, name, table


def all_targets() -> list[Target]:
    """Those of every file in targets/, and then the stability checks."""
    targets = []
    for topic, name, table in read_folder("targets"):
        table["towns"] = tuple(table.get("towns", TOWNS))
        targets.append(Target(name=name, topic=topic, **table))
    for name, table in read_tables("stability").items():
        for size in table.pop("experiments"):
            # Only the rule books' town is also tried very small and very large.
            towns = TOWNS if size == "default_town" else TOWNS[:1]
            where = {"topic": "steady_state", "experiment": size, "towns": towns}
            targets.append(Target(name=name, every_seed=True, **where | table))
    return targets
