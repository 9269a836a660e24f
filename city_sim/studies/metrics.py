"""The figures that a study takes from each run, and how each is written."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

_SMALLEST_IN_FULL = 1e-9  # below it, a figure is written with an exponent


@dataclass(frozen=True)
class Metric:
    label: str
    unit: Literal["number", "usd", "share"] = "number"

    def text(self, value: float | None, change: bool = False, figures: int = 3) -> str:
        """To so many figures, or whole. A change in a share is in percentage points."""
        if value is None or not math.isfinite(value):
            return "none"
        size, before, after = abs(value), "", ""
        if self.unit == "share":
            size, after = size * 100, " pts" if change else "%"
        elif self.unit == "usd":
            size, before, after = (size / 1e6, "$", "M") if size >= 1e6 else (size, "$", "")
        sign = "-" if value < 0 else "+" if change and value else ""
        digits = f"{size:,.0f}" if round(size) >= 10**figures else f"{size:,.{figures}g}"
        if "e" in digits and size >= _SMALLEST_IN_FULL:
            digits = f"{Decimal(digits):f}"
        decimals = len(digits.partition(".")[2])
        if before and not after and (decimals == 1 or (not decimals and size < 100 and size % 1)):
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


METRICS = {
    "delivered_share": Metric("Demand delivered", "share"),
    "short_days": Metric("Days short of power"),
    "short_january_days": Metric("January days short of power"),
    "lost_load_hours": Metric("Hours short of power"),
    "lost_load_kwh": Metric("Demand unmet, in kWh"),
    "most_dark_homes": Metric("Most homes dark at once"),
    "january_spare": Metric("January spare at the end", "share"),
    "power_cost_usd": Metric("Whole cost of power", "usd"),
    "plants_price_usd": Metric("Price of the power system", "usd"),
    "import_cost_usd": Metric("Cost of imports", "usd"),
    "fuel_cost_usd": Metric("Cost of fuel", "usd"),
    "export_revenue_usd": Metric("Revenue from exports", "usd"),
    "carbon_tonnes": Metric("Tonnes of CO2e"),
    "carbon_g_per_kwh": Metric("Grams of CO2e per kWh"),
    "wins_clean_current": Metric("Clean Current won", "share"),
    "residents": Metric("Residents at the end"),
    "employed": Metric("Employed at the end"),
    "unemployment_rate": Metric("Unemployment at the end", "share"),
    "mean_unemployment_rate": Metric("Mean unemployment", "share"),
    "peak_unemployment_rate": Metric("Peak unemployment", "share"),
    "value_added_usd": Metric("Value added", "usd"),
    "mean_household_income_usd": Metric("Household income a month", "usd"),
    "mean_income_gini": Metric("Mean income Gini"),
    "companies": Metric("Companies at the end"),
    "companies_opened": Metric("Companies opened"),
    "companies_closed": Metric("Companies closed"),
    "treasury_usd": Metric("Treasury at the end", "usd"),
    "treasury_missed_usd": Metric("Payments the city missed", "usd"),
}

# What a comparison follows month by month.
SERIES = {
    "unemployment_rate": Metric("Unemployment", "share"),
    "value_added_usd": Metric("Value added a month", "usd"),
    "treasury_usd": Metric("Treasury", "usd"),
    "short_days": Metric("Days short of power"),
    "carbon_tonnes": Metric("Tonnes of CO2e a month"),
}

# Means over the months of `fifths_monthly` and `sectors_monthly`.
GROUP_MEASURES = {
    "fifth": {
        "income_usd": Metric("Income after tax", "usd"),
        "energy_usd": Metric("Energy bills", "usd"),
        "dark_days": Metric("Days in the dark"),
    },
    "sector": {
        "jobs": Metric("Jobs"),
        "revenue_usd": Metric("Revenue", "usd"),
        "profit_usd": Metric("Profit", "usd"),
    },
}
