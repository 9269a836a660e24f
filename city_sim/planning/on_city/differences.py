"""Says how a saved game's replay differs from what was played."""

from collections.abc import Iterator, Sequence

from city_sim.core.words import counted, money
from city_sim.planning.town_record import StageRecord, TownRecord
from city_sim.planning.units import shown

_MOST_FIGURES = 4  # named for each stage
_SMALLEST_RESIZING = 0.0005  # that would show as 0.1%


def of_an_unrecorded_game(record: TownRecord, kept_points: int) -> Iterator[str]:
    stages, kept = counted(record.unrecorded_stages, "stage"), record.kept_score
    if kept is not None and kept_points:
        yield (
            f"This game's town replays differently in this version. After {stages} its folder "
            f"recorded a score of {kept}, which stands. The replay gives {kept - kept_points}."
        )
    if record.unrecorded_stages:
        yield (
            f"This game was saved by a version that stored no results, so {stages} had to be "
            "played again. A town can run differently in another version, so the figures and "
            "points shown may differ from those first seen."
        )
    if kept is not None and not kept_points:
        yield f"The replay gives the score that its folder recorded after {stages}: {kept}."


def of_the_stages(saved: Sequence[StageRecord], replayed: Sequence[StageRecord]) -> list[str]:
    """Figures are compared as they are shown, so that no rounding in a last digit counts."""
    lines = []
    for number, pair in enumerate(zip(saved, replayed, strict=True), start=1):
        was, now = map(_figures, pair)
        changed = [
            f"{name} {now[name]} (saved: {figure})"
            for name, figure in was.items()
            if now.get(name, figure) != figure
        ]
        if more := changed[_MOST_FIGURES:]:
            changed[_MOST_FIGURES:] = [f"and {counted(len(more), 'other figure')}"]
        if changed:
            lines.append(f"Stage {number} replays with {', '.join(changed)}.")
    lead = (
        "The town replays differently from what this game's save records. The saved results and "
        "points stand. The hourly charts and any later stages come from the replay."
    )
    return [lead, *lines] if lines else []


def of_the_opening(resized_by: float) -> Iterator[str]:
    if abs(resized_by - 1) >= _SMALLEST_RESIZING:
        yield (
            f"The town opens with {abs(resized_by - 1):.1%} {'more' if resized_by > 1 else 'less'} "
            "demand than the board was cut to."
        )


def of_the_moves(refused: Sequence[str]) -> Iterator[str]:
    if refused:
        yield (
            f"The rules refuse {counted(len(refused), 'saved move')}, kept in the list but not "
            f"played. The first is {refused[0]}"
        )


def _figures(stage: StageRecord) -> dict[str, str]:
    """The most telling come first."""
    figures = {
        "points": str(stage.points),
        "demand served": f"{stage.reliability_pct:z.2f}%",
        "clean share": f"{stage.clean_share_pct:z.1f}%",
    }
    if town := stage.town:
        figures |= {
            "jobs": f"{town.jobs:,}",
            "residents": f"{town.residents:,}",
            "treasury": money(town.treasury_usd),
            "unemployment": shown(town.unemployment_rate, ".1%"),
            "companies closed": f"{town.companies_closed:,}",
            "companies opened": f"{town.companies_opened:,}",
            "companies": f"{town.companies:,}",
            "homeless households": f"{town.homeless:,}",
            "hours of lost load": f"{town.lost_load_hours:,}",
            "tonnes of carbon": f"{town.carbon_tonnes:,.0f}",
            "carbon a kWh": f"{town.carbon_g_per_kwh:,.0f} g",
            "energy burdens": " / ".join(shown(each, ".1%") for each in town.energy_burden),
            "dark hours": " / ".join(shown(each, ",.1f") for each in town.dark_hours),
        }
    return figures
