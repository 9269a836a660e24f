"""Carbon labels, and the Clean Current award."""

from dataclasses import dataclass

from city_sim.core.calendar import MONTHS_PER_YEAR
from city_sim.energy.grid.grid import Grid

# A mean that meets a limit exactly on paper may miss it by a rounding error in binary.
_DECIMALS = 9


@dataclass(frozen=True)
class AwardProgress:
    """The last twelve complete months, or as many as there are."""

    status: str  # "no_file", "under_review" or "won"
    months: int
    residents: float
    carbon_g_per_kwh: float
    delivered_share: float
    held_back_by: tuple[str, ...]


def carbon_label(g_per_kwh: float, clean_up_to: float, dirty_from: float) -> str:
    if round(g_per_kwh, _DECIMALS) <= clean_up_to:
        return "Clean"
    return "Mixed" if round(g_per_kwh, _DECIMALS) < dirty_from else "Dirty"


def clean_current_progress(grid: Grid) -> AwardProgress:
    params, state, year = grid.town.params, grid.state, grid.state.last_year
    months = min(int(grid.town.now.months_closed), MONTHS_PER_YEAR)
    demand, delivered = year.demand_kwh.sum(), year.delivered_kwh.sum()
    residents = year.residents.sum() / max(months, 1)
    carbon = year.carbon_g.sum() / delivered if delivered else 0.0
    share = delivered / demand if demand else 1.0
    lacking = {
        "months": months < MONTHS_PER_YEAR,
        "residents": residents < params.clean_current_residents or not state.file_opened_on,
        "carbon": round(carbon, _DECIMALS) > params.clean_current_carbon_g_per_kwh,
        "delivery": round(share, _DECIMALS) < params.clean_current_delivered_share,
    }
    if state.award_won_on:
        return AwardProgress("won", months, residents, carbon, share, ())
    status = "under_review" if state.file_opened_on else "no_file"
    held_back_by = tuple(name for name, lacks in lacking.items() if lacks)
    return AwardProgress(status, months, residents, carbon, share, held_back_by)


def review_clean_current(grid: Grid) -> None:
    """Files the month. The award tests twelve months' totals, and once won it is kept."""
    town, state, days = grid.town, grid.state, grid.days
    month, year, residents = town.now.month_of_year, state.last_year, town.residents
    year.residents[month] = residents
    year.demand_kwh[month] = days["demand_kwh"].sum()
    year.delivered_kwh[month] = days["delivered_kwh"].sum()
    year.carbon_g[month] = (days["delivered_kwh"] * days["carbon_g_per_kwh"]).sum()
    if not state.file_opened_on and residents > town.params.clean_current_file_residents:
        state.file_opened_on = town.day
        town.note("award", f"A Clean Current file is opened: the city has {residents:,} residents.")
    progress = clean_current_progress(grid)
    if progress.status == "under_review" and not progress.held_back_by:
        state.award_won_on = town.day
        town.note(
            "award",
            f"Clean Current is won: {progress.carbon_g_per_kwh:.0f} g CO2e per kWh, with "
            f"{progress.delivered_share:.1%} of demand delivered over twelve months.",
        )
