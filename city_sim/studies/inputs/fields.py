"""Takes typed values from a table of a study file, naming the key of any that is wrong."""

from collections.abc import Collection, Iterable
from typing import Any

from city_sim.core.errors import InputError, did_you_mean
from city_sim.files.text import as_choice, as_truth
from city_sim.files.values import parse_number
from city_sim.scenario.writing import toml_text

_HUGE = 1e100


class Fields:
    def __init__(self, values: dict[str, Any], origin: str) -> None:
        self.values, self.origin = values, origin

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def fault(self, key: str, reason: str) -> InputError:
        return InputError(f"{self.origin}: {key}: {reason}")

    def _refusal(self, key: str, allowed: str, hint: str = "") -> InputError:
        if key not in self:
            return self.fault(key, f"is missing. It takes {allowed}.")
        given = toml_text(self.values[key])
        return self.fault(key, f"{given} is not allowed.{hint} It takes {allowed}.")

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                hint = did_you_mean(key, keys)
                raise self.fault(key, f"unknown key.{hint} Allowed here: {', '.join(keys)}.")

    def text(self, key: str, default: str | None = None) -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str) or "\0" in value:
            raise self._refusal(key, "text in quotes")
        return value.strip()

    def flag(self, key: str) -> bool:
        value = self.values.get(key, False)
        if isinstance(value, str) and (truth := as_truth(value)) is not None:
            return truth
        if not isinstance(value, bool):
            raise self._refusal(key, "true or false")
        return value

    def number(self, key: str, default: float | None = None, allowed: str = "a number") -> float:
        value = self.values.get(key, default)
        if isinstance(value, str):
            try:
                return parse_number(value)
            except ValueError as error:
                raise self.fault(key, f"{error}. It takes {allowed}.") from None
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < _HUGE:
            raise self._refusal(key, allowed)
        return value

    def whole(self, key: str, least: int, most: int, default: int | None = None) -> int:
        allowed = f"a whole number from {least} to {most:,}"
        value = self.number(key, default, allowed)
        if value != int(value) or not least <= value <= most:
            raise self._refusal(key, allowed)
        return int(value)

    def choice(self, key: str, choices: Iterable[str], default: str | None = None) -> str:
        value, names = self.values.get(key, default), list(choices)
        name = as_choice(value) if isinstance(value, str) else None
        if name is None or name not in names:
            raise self._refusal(key, f"one of {', '.join(names)}", did_you_mean(value, names))
        return name

    def items(self, key: str) -> "Fields":
        """A list, as fields named by their positions."""
        value = self.values.get(key, [])
        if not isinstance(value, list):
            hint = f" Head each entry with [[{key}]]." if isinstance(value, dict) else ""
            raise self._refusal(key, "a list", hint)
        return Fields({f"{key}.{at}": item for at, item in enumerate(value)}, self.origin)

    def table(self, key: str) -> "Fields":
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            raise self._refusal(key, "a table")
        return Fields(value, f"{self.origin}: {key}")

    def tables(self, key: str) -> list["Fields"]:
        items = self.items(key)
        return [items.table(name) for name in items.values]
