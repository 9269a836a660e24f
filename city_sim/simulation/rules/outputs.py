"""A table that a rule adds to the results."""

import math
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from city_sim.core.errors import InputError
from city_sim.results.recorder import Recorder
from city_sim.simulation.rules.rule import RulePart
from city_sim.state.town import Town

_DTYPES: dict[type, Any] = {
    bool: pl.Boolean,
    int: pl.Int64,
    float: pl.Float64,
    str: pl.String,
    date: pl.Date,
}
_SHORT = 100
_DATING = pl.Schema({"month": pl.Date, "date": pl.Date})


class Output(RulePart):
    """`grants = Output(households=int, paid_usd=float)` becomes `results.grants`.

    Each row also gets its `month` and `date`, which is today unless `add` is given one.
    """

    def __init__(self, **columns: type) -> None:
        if not columns or columns.keys() & _DATING.keys() or set(columns.values()) - set(_DTYPES):
            raise InputError(
                "Output takes each column's type, as in Output(paid_usd=float): bool, int, float, "
                "str or date. It adds month and date itself."
            )
        self.columns = columns

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema({**_DATING, **{name: _DTYPES[of] for name, of in self.columns.items()}})

    def add(self, **values: Any) -> None:  # noqa: ARG002
        """Adds a row for today or, where values are arrays, a row for each of their entries."""
        raise TypeError(f"The table {self.name} takes rows only in a rule that a city is running.")


class CityOutput(Output):
    def __init__(self, output: Output, town: Town, recorder: Recorder) -> None:
        self.name, self.columns = output.name, output.columns
        self._town, self._recorder = town, recorder
        self._types = {"month": date, "date": date} | self.columns
        recorder.declare(self.name, self.schema)

    def add(self, **values: Any) -> None:
        if values.keys() - {"date"} != self.columns.keys():
            raise InputError(f"A row of {self.name} takes exactly {', '.join(self.columns)}.")
        lengths = {len(value) for value in values.values() if _is_many(value)}
        if len(lengths) > 1:
            raise InputError(f"The arrays for {self.name} differ in length: {sorted(lengths)}.")
        count, today = next(iter(lengths), 1), self._town.today
        dated = {"month": today.replace(day=1), "date": today} | values
        if count < _SHORT:
            columns = [self._listed(name, dated[name], count) for name in self._types]
            self._recorder.add_rows(self.name, list(zip(*columns, strict=True)))
        else:
            series = [self._series(name, dated[name], count) for name in self._types]
            self._recorder.add_rows(self.name, pl.DataFrame(series))

    def _listed(self, name: str, value: Any, count: int) -> list[Any]:
        """Values of just the right type need no check by polars, which is slow over a few."""
        plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        listed, wanted = plain if type(plain) is list else [plain] * count, self._types[name]
        if not all(type(each) is wanted for each in listed):
            return self._series(name, value, count).to_list()
        return (
            [None if math.isnan(each) else each for each in listed] if wanted is float else listed
        )

    def _series(self, name: str, value: Any, count: int) -> pl.Series:
        dtype = _DTYPES[self._types[name]]()
        series = pl.Series(name, value if np.ndim(value) else [np.asarray(value).item()])
        widens = series.dtype.is_integer() and dtype.is_numeric()
        is_like = series.dtype in (dtype, pl.Null) or (series.dtype.is_float() and dtype.is_float())
        if not (widens or is_like):
            raise InputError(
                f"{self.name}.{name} holds {self._types[name].__name__} values, not {value!r:.60}."
            )
        series = series.cast(dtype)
        if dtype.is_float() and np.isnan(series.to_numpy()).any():
            series = series.fill_nan(None)
        return series if np.ndim(value) else series.new_from_index(0, count)


def _is_many(value: Any) -> bool:
    return type(value) not in _DTYPES and bool(np.ndim(value))
