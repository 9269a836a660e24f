"""One line of an imported scenario."""

from dataclasses import dataclass

from city_sim.setup.county.evidence import Choice

Value = float | list[float] | dict[str, float]


@dataclass(frozen=True)
class ImportedFigure:
    key: str
    value: Value
    choice: Choice
    note: str = ""  # how the value differs from what was published
