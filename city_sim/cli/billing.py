"""The `bill` command: prices a file of hourly load by a tariff."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

from city_sim.cli.printing import aligned, print_wrapped, warn
from city_sim.core.errors import InputError
from city_sim.core.words import MINUS, listed
from city_sim.energy.tariffs.year import MonthlyBill, monthly_bills, start_of_an_undated_year
from city_sim.files.hourly.joining import read_file
from city_sim.files.hourly.request import Choices, Note, Request
from city_sim.files.hourly.source import HourlyFile
from city_sim.scenario.tariffs.reading import read_tariff

_HEADINGS = {
    "drawn_kwh": "kWh drawn",
    "exported_kwh": "kWh exported",
    "peak_kw": "Peak kW",
    "fixed_usd": "Fixed $",
    "energy_usd": "Energy $",
    "demand_usd": "Demand $",
    "minimum_usd": "To minimum $",
    "export_usd": "Exports $",
    "total_usd": "Bill $",
}


def print_bill(
    tariff_file: Path, load_file: Path, label: str | None, choices: Choices, as_json: bool
) -> None:
    tariff = read_tariff(tariff_file, label)
    if choices.spikes not in (None, "fill", "keep"):
        raise InputError(f'--spikes is "fill" or "keep", not {choices.spikes!r}.')
    hours = read_file(HourlyFile.at(load_file), Request("bill", choices))
    kwh = [value * (hours.kw_per_unit or 1) for value in hours.load or ()]
    bills = list(monthly_bills(tariff, kwh, hours.start or start_of_an_undated_year(len(kwh))))
    months = [f"{bill.month:%Y-%m}" if hours.start else f"{bill.month:%B}" for bill in bills]
    notes = [*hours.notes, *(Note(f"{tariff_file.name}: {text}", True) for text in tariff.cautions)]
    if hours.start is None:
        notes.append(Note("With no year named, 1 January is taken to be a Monday."))
    if hours.kw_per_unit is None:
        notes.append(Note("The load names no unit, and is read as kW. --unit sets another.", True))
    if parts := [month for month, bill in zip(months, bills, strict=True) if bill.share < 1]:
        text = "Fixed, demand and minimum charges, and the limits of tiers, are cut in proportion."
        notes.append(Note(f"The load covers only part of {listed(parts)}. {text}", True))
    for text in (note.text for note in notes if note.is_warning):
        warn(text)
    name = tariff.name or tariff_file.name
    if as_json:
        print(json.dumps(_as_json(name, months, bills, notes)))
        return
    for text in (name, *(note.text for note in notes if not note.is_warning)):
        print_wrapped(text, indent=0, hang=0)
    print("", *_table(months, bills), sep="\n")


def _as_json(
    name: str, months: list[str], bills: list[MonthlyBill], notes: list[Note]
) -> dict[str, Any]:
    parts = [each.name for each in fields(MonthlyBill) if each.name not in ("month", "total_usd")]
    return {
        "monthly_usd": [bill.total_usd for bill in bills],
        "total_usd": sum(bill.total_usd for bill in bills),
        "tariff": name,
        "months": months,
        "breakdown": {part: [getattr(bill, part) for bill in bills] for part in parts},
        "notes": [note.text for note in notes if not note.is_warning],
        "warnings": [note.text for note in notes if note.is_warning],
    }


def _table(months: list[str], bills: list[MonthlyBill]) -> list[str]:
    """Without the columns that are 0 throughout."""
    columns = [["Month", *months, "All"]]
    for part, heading in _HEADINGS.items():
        values = [getattr(bill, part) for bill in bills]
        if any(values) or part == "total_usd":
            values.append(max(values) if part == "peak_kw" else sum(values))
            form = "z,.0f" if part.endswith("kwh") else "z,.2f"
            columns.append([heading, *(format(each, form).replace("-", MINUS) for each in values)])
    return aligned(list(zip(*columns, strict=True)))
