"""Chooses a sweep's settings."""

import math
import re
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from city_sim.core.errors import InputError
from city_sim.files.sheets import Sheet, read_sheet
from city_sim.files.text import folded
from city_sim.files.values import day_comes_first, looks_like_a_number, parse_time
from city_sim.scenario.reading.loading import parse_assignment
from city_sim.studies.inputs.factors import Range
from city_sim.studies.inputs.keys import SweepKeys
from city_sim.studies.inputs.settings import Values, check_one_length
from city_sim.studies.inputs.study_file import Study, checked_key
from city_sim.studies.inputs.user_sheets import only_columns, summary_rows, without_dollar_signs
from city_sim.studies.runs.runner import MOST_RUNS, check_run_count
from city_sim.studies.statistics import sensitivity

DESIGNS = {
    "grid": "a grid",
    "latin_hypercube": "a Latin hypercube",
    "sobol": "a Sobol sample",
    "csv": "a CSV file",
    "morris": "Morris trajectories",
    "sobol_indices": "Saltelli's design for Sobol indices",
}
_NOT_KEYS = ("name", "note", "notes", "remark", "remarks", "comment", "comments")
_TEXT_KEYS = ("name", "title", "description")  # as the last part of a key
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}")


@dataclass(frozen=True)
class Design:
    kind: str
    keys: list[str]
    settings: list[Values]
    origins: list[str]  # of each setting, for messages
    names: list[str] = field(default_factory=list)  # from a CSV file's name column
    shares: Any = None  # a sample's points in the unit cube
    cautions: list[str] = field(default_factory=list)


def read_design(study: Study) -> Design:
    given = study.keys
    assert isinstance(given, SweepKeys)
    kind = given.design or ("grid" if given.settings is None else "csv")
    unused = {"grid": ("samples", "settings"), "csv": ("samples", "vary")}.get(kind, ("settings",))
    for key in unused:
        if key in given.model_fields_set:
            raise study.fault(key, f'design = "{kind}" has no use for this. Change one of them.')
    design = _design_of(study, given, kind)
    if kind in ("grid", "csv") and "sampler_seed" in given.model_fields_set:
        idle = f'{study.path}: sampler_seed does nothing, since design = "{kind}" draws no sample.'
        design.cautions.append(idle)
    return design


def _design_of(study: Study, given: SweepKeys[str], kind: str) -> Design:
    factors = study.factors
    if kind == "csv":
        if given.settings is None:
            raise study.fault("settings", "is missing. It takes a CSV file's name, in quotes.")
        return _from_sheet(study, read_sheet(study.path.parent / given.settings))
    if not factors:
        raise study.fault("vary", 'list a key under [vary], such as "policy.income_tax" = [0.2].')
    for each in factors:
        if isinstance(each, Range) and (each.steps is None) == (kind == "grid"):
            fix = "add steps, the number of values" if kind == "grid" else "only a grid takes steps"
            raise study.fault(f"vary: {each.key}", f"{fix}.")
    keys, shares = [each.key for each in factors], None
    if kind == "grid":
        levels = [each.values for each in factors]
        check_run_count(str(study.path), math.prod(map(len, levels)) * len(study.seeds))
        rows: list[Any] = list(product(*levels))
    else:
        shares = _sample(study, kind, given.samples)
        rows = [[each.at(at) for each, at in zip(factors, row, strict=True)] for row in shares]
    settings = [dict(zip(keys, row, strict=True)) for row in rows]
    return Design(kind, keys, settings, [f"{study.path}: vary"] * len(rows), shares=shares)


def _sample(study: Study, kind: str, samples: int | None) -> Any:
    from scipy.stats import qmc  # slow to import

    if samples is None:
        raise study.fault(
            "samples", f"is missing. It takes a whole number from 2 to {MOST_RUNS:,}."
        )
    factors = len(study.factors)
    points_each = {"morris": factors + 1, "sobol_indices": factors + 2}.get(kind, 1)
    check_run_count(str(study.path), samples * points_each * len(study.seeds))
    if kind.startswith("sobol") and samples.bit_count() != 1:
        above = 2 ** samples.bit_length()
        raise study.fault(
            "samples", f"a Sobol sample is even only at a power of two: {above // 2} or {above}."
        )
    if kind in sensitivity.METHODS:
        return sensitivity.sample(kind, factors, samples, study.keys.sampler_seed)
    sampler = qmc.Sobol if kind == "sobol" else qmc.LatinHypercube
    return sampler(factors, seed=np.random.default_rng(study.keys.sampler_seed)).random(samples)


def _from_sheet(study: Study, sheet: Sheet) -> Design:
    check_run_count(sheet.origin, len(sheet.rows) * len(study.seeds))
    headings: dict[str, str] = {}
    for position, heading in enumerate(sheet.header):
        if not heading and any(row[position] for row in sheet.rows):
            raise InputError(f"{sheet.origin}: column {position + 1} has values but no heading.")
        if heading and folded(heading) not in _NOT_KEYS:
            headings[checked_key(study.base, heading, headings, sheet.origin)] = heading
    if not headings or not sheet.rows:
        raise InputError(
            f"{sheet.origin} holds no settings. Head each column with a scenario key, such as "
            "policy.income_tax, and give a row for each setting."
        )
    columns = _columns(sheet, headings)
    names = sheet.texts("name") if sheet.has("name") else []
    rows, cautions = _rows_of_settings(sheet, names or [row[0] for row in sheet.rows], columns)
    settings = [
        {key: cells[row] for key, cells in columns.items() if cells[row] is not None}
        for row in rows
    ]
    origins = [f"{sheet.origin}: line {sheet.lines[row]}" for row in rows]
    for values, origin in zip(settings, origins, strict=True):
        check_one_length(values, origin)
    names = names and [names[row] for row in rows]
    return Design("csv", list(columns), settings, origins, names, cautions=cautions)


def _columns(sheet: Sheet, headings: dict[str, str]) -> dict[str, list[Any]]:
    texts = [key for key in headings if key.split(".")[-1] in _TEXT_KEYS]
    others = only_columns(sheet, [headings[key] for key in headings if key not in texts])
    others = without_dollar_signs(others)
    return {
        key: [text or None for text in sheet.texts(heading)]
        if key in texts
        else _cells(others, heading)
        for key, heading in headings.items()
    }


def _rows_of_settings(
    sheet: Sheet, labels: list[str], columns: dict[str, list[Any]]
) -> tuple[list[int], list[str]]:
    """All rows but a spreadsheet's totals, and what there is to say about those."""
    sure, doubtful = summary_rows(labels, list(columns.values()))

    def row(at: int) -> str:
        return f"{sheet.origin}: line {sheet.lines[at]}" + f' ("{labels[at]}")' * bool(labels[at])

    cautions = [f"{row(at)} is {reason}, so it is not run." for at, reason in sure.items()]
    cautions += [
        f"{row(at)} is run as a setting, but {reason}. Delete it if it is not one."
        for at, reason in doubtful.items()
    ]
    return [at for at in range(len(labels)) if at not in sure], cautions


def _cells(sheet: Sheet, column: str) -> list[Any]:
    """An empty cell is None, and leaves the scenario's own value."""
    texts = sheet.texts(column)
    day_first = day_comes_first(texts)

    def value(row: int, text: str) -> Any:
        if looks_like_a_number(text):
            return sheet.number(row, column, text)
        if _DATE.match(text):
            try:
                return parse_time(text, day_first).date()
            except ValueError as error:
                raise sheet.fault(row, column, str(error)) from None
        if folded(text) in ("true", "false"):
            return folded(text) == "true"
        return parse_assignment(f"value={text}")[1] if text else None

    return [value(row, text) for row, text in enumerate(texts)]
