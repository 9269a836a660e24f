"""Who has solar, heat pumps and the rest."""

from city_sim.core.words import TECHNOLOGY_WORDS, in_words
from city_sim.results.adoption import has_adoption
from city_sim.results.plots.style import (
    FIFTH_COLOURS,
    Chart,
    heading,
    new_chart,
    new_panels,
    nothing_to_show,
    with_legend,
)
from city_sim.results.plots.timeline import as_percent, monthly, time_axes
from city_sim.results.run_tables import RunTables


def adoption(results: RunTables) -> Chart:
    if not has_adoption(results):
        why = "Nobody buys any without [rules.EquipmentPurchases]."
        nothing_to_show((chart := new_chart()).add_subplot(), "Households with equipment", why)
        return chart
    table = results.adoption_monthly
    names = [name for name in TECHNOLOGY_WORDS if table.filter(technology=name)["households"].sum()]
    names = names or [*TECHNOLOGY_WORDS][:1]
    chart, panels = new_panels(len(names), 3, 2.0, narrow_across=2)
    for axes, name in zip(panels, names, strict=True):
        heading(time_axes(results, axes, most_ticks=4), in_words(name).capitalize())
        for place, (label, colour) in enumerate(FIFTH_COLOURS.items()):
            rows = table.filter(technology=name, fifth=place + 1)
            monthly(axes, rows, "share", color=colour, label=label)
        as_percent(axes)
        axes.set_ylim(0, max(0.01, axes.get_ylim()[1]))
    chart.supylabel("households that have it", fontsize=10)
    return with_legend(chart)
