"""The figures that a study takes from each run, and how each is written."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from city_sim.core.words import MINUS, TECHNOLOGY_WORDS

_SMALLEST_IN_FULL = 1e-9  # below it, a figure is written with an exponent
_CLASSES = {"homes": "homes", "shops": "shops", "industry": "industry", "civic": "civic buildings"}
Unit = Literal["number", "usd", "share"]


@dataclass(frozen=True)
class Metric:
    label: str
    unit: Unit = "number"
    subject: str = ""  # as a sentence names it
    plural: bool = False

    def size(self, change: float, figures: int = 3) -> str:
        """A change without its sign, for a sentence."""
        text = self.text(abs(change), change=True, figures=figures).removeprefix("+")
        return text.replace(" pts", " point" if text == "1 pts" else " points")

    def text(self, value: float | None, change: bool = False, figures: int = 3) -> str:
        """To so many figures, or whole. A change in a share is in percentage points."""
        if value is None or not math.isfinite(value):
            return "none"
        size, before, after = abs(value), "", ""
        if self.unit == "share":
            size, after = size * 100, " pts" if change else "%"
        elif self.unit == "usd":
            size, before, after = (size / 1e6, "$", "M") if size >= 1e6 else (size, "$", "")
        sign = MINUS if value < 0 else "+" if change and value else ""
        digits = f"{size:,.0f}" if round(size) >= 10**figures else f"{size:,.{figures}g}"
        if self.unit == "share" and not change and digits == "100" and size != 100 and figures < 9:
            return self.text(value, change, figures + 1)  # nearly all is not all
        if "e" in digits and size >= _SMALLEST_IN_FULL:
            digits = f"{Decimal(digits):f}"
        decimals = len(digits.partition(".")[2])
        if (
            before
            and not after
            and (decimals == 1 or (not decimals and size < 10 ** (figures - 1) and size % 1))
        ):
            digits = f"{size:,.2f}"  # dollars and cents
        return f"{sign}{before}{digits}{after}"

    def span(self, low: float | None, high: float | None, change: bool = False) -> str:
        """Empty if there is no interval, or it is a point."""
        if low is None or high is None or low == high:
            return ""
        for figures in range(3, 10):
            ends = [self.text(end, change, figures) for end in (low, high)]
            if ends[0] != ends[1]:
                return " to ".join(ends)
        return ""


def is_output(name: str) -> bool:
    """Whether a metric or a series is a column of a rule's table, such as "grants.paid_usd"."""
    return "." in name


def is_averaged(output: str) -> bool:
    """A rule's column is totalled over its rows, unless its name says that it is a ratio."""
    words = output.partition(".")[2].split("_")
    return bool({"mean", "median", "share", "rate", "per"} & {*words})


class _Metrics(dict[str, Metric]):
    """Lists the model's own. Also answers for any column of a rule's table."""

    def __missing__(self, name: str) -> Metric:
        if not is_output(name):
            raise KeyError(name)
        how, words = "mean" if is_averaged(name) else "total", re.split(r"[._]", name)[1:]
        unit: Unit = "usd" if "usd" in words else "share" if words[-1] == "share" else "number"
        return Metric(f"{how.capitalize()} of {name}", unit, f"the {how} of {name}")


def outputs_in(columns: list[str]) -> list[str]:
    """The metrics of rules, among the columns of a study's `runs`."""
    return list(filter(is_output, columns[columns.index("seed") :]))


METRICS = _Metrics()
METRICS |= {
    "delivered_share": Metric("Demand delivered", "share", "the share of demand delivered"),
    "short_days": Metric("Days short of power", "number", "days short of power", plural=True),
    "short_january_days": Metric(
        "January days short of power", "number", "short days in January", plural=True
    ),
    "lost_load_hours": Metric(
        "Hours short of power", "number", "hours short of power", plural=True
    ),
    "lost_load_kwh": Metric(
        "Demand unmet, in kWh", "number", "the kWh of demand unmet", plural=True
    ),
    "most_dark_homes": Metric(
        "Most homes dark at once", "number", "the most homes dark at once", plural=True
    ),
    "january_spare": Metric(
        "January spare at the end", "share", "January's spare power at the end"
    ),
    "power_cost_usd": Metric("Whole cost of power", "usd", "the city's whole cost of power"),
    "plants_price_usd": Metric("Price of the power system", "usd", "the price of the power system"),
    "import_cost_usd": Metric("Cost of imports", "usd", "the cost of imports"),
    "fuel_cost_usd": Metric("Cost of fuel", "usd", "the cost of fuel"),
    "export_revenue_usd": Metric("Revenue from exports", "usd", "revenue from power exports"),
    "carbon_tonnes": Metric("Tonnes of CO2e", "number", "tonnes of CO2e", plural=True),
    "carbon_g_per_kwh": Metric(
        "Grams of CO2e per kWh", "number", "grams of CO2e per kWh", plural=True
    ),
    "export_carbon_tonnes": Metric(
        "Tonnes of CO2e from exports", "number", "tonnes from coal burned for export", plural=True
    ),
    "wins_clean_current": Metric(
        "Clean Current won", "share", "the chance of winning Clean Current"
    ),
    "residents": Metric("Residents at the end", "number", "residents at the end", plural=True),
    "employed": Metric("Employed at the end", "number", "people in work at the end", plural=True),
    "unemployment_rate": Metric("Unemployment at the end", "share", "unemployment at the end"),
    "mean_unemployment_rate": Metric("Mean unemployment", "share", "mean unemployment"),
    "peak_unemployment_rate": Metric("Peak unemployment", "share", "peak unemployment"),
    "value_added_usd": Metric("Value added", "usd", "the town's total value added"),
    "mean_household_income_usd": Metric(
        "Household income a month", "usd", "mean household income a month"
    ),
    "mean_real_household_income_usd": Metric(
        "Real household income a month", "usd", "a household's real income a month"
    ),
    "mean_price_index": Metric("Mean price index", "number", "the price index"),
    "mean_income_gini": Metric("Mean income Gini", "number", "the Gini index of incomes"),
    "companies": Metric("Companies at the end", "number", "companies at the end", plural=True),
    "companies_opened": Metric("Companies opened", "number", "company openings", plural=True),
    "companies_closed": Metric("Companies closed", "number", "company closures", plural=True),
    "treasury_usd": Metric("Treasury at the end", "usd", "the treasury at the end"),
    "treasury_missed_usd": Metric(
        "Payments the city missed", "usd", "payments that the city missed", plural=True
    ),
    "treasury_income_usd": Metric("The city's takings", "usd", "the city's takings", plural=True),
    "power_bills_usd": Metric("Power bills paid", "usd", "all power bills paid", plural=True),
    "public_works_usd": Metric("Public works", "usd", "spending on public works"),
}

# A run has these only with the rules that record them, most of which come with a `[utility]`.
OF_A_UTILITY = {
    "home_energy_usd": Metric(
        "Power and heating bills a month", "usd", "a household's power and heating bill a month"
    ),
    "high_burden_share": Metric(
        "Highly burdened households", "share", "the share of households with a high energy burden"
    ),
    "median_home_energy_burden": Metric(
        "Median home energy burden", "share", "the median home energy burden"
    ),
    "homes_kwh": Metric("Homes' power, in kWh", "number", "the kWh billed to homes", plural=True),
    "going_without_share": Metric(
        "Households going cold or hot", "share", "the share of households that go cold or hot"
    ),
    "forgone_kwh": Metric(
        "Heating and cooling forgone, in kWh",
        "number",
        "the kWh of heating and cooling forgone",
        plural=True,
    ),
    "all_carbon_tonnes": Metric(
        "Tonnes of CO2e from power, heating and driving",
        "number",
        "tonnes of CO2e from power, heating and driving together",
        plural=True,
    ),
    "disconnections": Metric("Disconnections", "number", "disconnections", plural=True),
    **{
        f"{name}_cents_per_kwh": Metric(
            f"Cents a kWh for {name}", "number", f"the cents a kWh billed to {name}", plural=True
        )
        for name in ("homes", "shops", "industry")
    },
    "power_discounts_usd": Metric(
        "Low-income discounts on power", "usd", "the cost of low-income discounts"
    ),
    "utility_surplus_usd": Metric("The utility's surplus", "usd", "the utility's surplus"),
    "utility_debt_usd": Metric("The utility's debt at the end", "usd", "the utility's last debt"),
    "peak_mw": Metric("Peak demand, in MW", "number", "the peak of demand in MW"),
    "winter_peak_mw": Metric(
        "Peak from December to February, in MW", "number", "the peak from December to February"
    ),
    "outage_cost_usd": Metric("Cost of outages", "usd", "the cost of outages"),
    **{
        f"{name}_outage_cost_usd": Metric(
            f"Cost of outages to {who}", "usd", f"what outages cost {who}"
        )
        for name, who in _CLASSES.items()
    },
}
# Only a run in which households buy equipment has these.
OF_PURCHASES = {
    **{
        f"{name}_share": Metric(
            f"Households with {what} at the end",
            "share",
            f"the share of households that end with {what}",
        )
        for name, what in TECHNOLOGY_WORDS.items()
    },
    "equipment_help_usd": Metric(
        "Rebates and loan subsidies", "usd", "the cost of rebates and cheap loans"
    ),
    "renters_power_bill_usd": Metric(
        "Power bill of renters without solar",
        "usd",
        "the monthly power bill of renters without solar",
    ),
    "renters_cents_per_kwh": Metric(
        "Cents a kWh for renters without solar",
        "number",
        "the cents a kWh billed to renters without solar",
        plural=True,
    ),
}
OF_SOME_TOWNS = OF_A_UTILITY | OF_PURCHASES
METRICS |= OF_SOME_TOWNS

# What a comparison follows month by month.
SERIES = {
    "unemployment_rate": Metric("Unemployment", "share"),
    "value_added_usd": Metric("Value added a month", "usd"),
    "treasury_usd": Metric("Treasury", "usd"),
    "short_days": Metric("Days short of power"),
    "carbon_tonnes": Metric("Tonnes of CO2e a month"),
}

_OF_HOUSEHOLDS = {
    "power_bill_usd": Metric("Power bill", "usd", "the power bill"),
    "home_energy_usd": Metric("Power and heating bills", "usd", "the cost of power and heating"),
    "home_energy_burden": Metric(
        "Home energy burden", "share", "power and heating's share of income"
    ),
    "energy_usd": Metric("Energy bills", "usd", "the cost of all energy"),
    "energy_burden": Metric("Energy burden", "share", "energy's share of income"),
    "income_usd": Metric("Income after tax", "usd", "income after tax"),
    "real_income_usd": Metric("Real income", "usd", "income at usual prices"),
    "rebates_usd": Metric("Rebates and loan subsidies", "usd", "help with equipment"),
    "equipment_outlay_usd": Metric("Own outlay on equipment", "usd", "own outlay on equipment"),
    "dark_days": Metric("Days in the dark", "number", "days in the dark", plural=True),
    "missing_payments_share": Metric("Missing a payment", "share", "the share who miss a payment"),
    "power_kwh": Metric("Power used, in kWh", "number", "kilowatt-hours of power", plural=True),
    "going_without_share": Metric("Going cold or hot", "share", "the share who go cold or hot"),
    "after_energy_usd": Metric("Income after energy", "usd", "income after tax and all energy"),
}
OF_HOMES_WITH_A_UTILITY = (
    "home_energy_usd",
    "home_energy_burden",
    "power_kwh",
    "going_without_share",
    "after_energy_usd",
)
OF_HOMES_THAT_BUY = ("rebates_usd", "equipment_outlay_usd")
# Means over the months of `cohorts_monthly`, `fifths_monthly` and `sectors_monthly`.
GROUP_MEASURES = {
    "cohort": _OF_HOUSEHOLDS,
    "fifth": _OF_HOUSEHOLDS,
    "sector": {
        "jobs": Metric("Jobs"),
        "revenue_usd": Metric("Revenue", "usd"),
        "profit_usd": Metric("Profit", "usd"),
    },
}


def metric_of(kind: str, name: str) -> Metric:
    """That of a calibration's goal."""
    if kind != "series":
        return METRICS[name]
    if is_output(name):
        return Metric(f"Monthly {name}", METRICS[name].unit, f"monthly {name}")
    words = name.removesuffix("_usd").replace("_", " ").replace("kwh", "in kWh")
    unit: Literal["number", "share"] = (
        "share" if name.endswith(("_rate", "_share", "_spare")) else "number"
    )
    return Metric(f"Monthly {words}", "usd" if name.endswith("_usd") else unit, f"monthly {words}")
