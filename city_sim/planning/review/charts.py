"""Charts of a dispatched year and of a debrief."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from city_sim.core.calendar import HOURS_PER_DAY
from city_sim.core.tables import Floats
from city_sim.core.units import MW_PER_GW
from city_sim.core.words import in_words
from city_sim.dispatch.result import Dispatch, in_stack_order
from city_sim.dispatch.year import by_day
from city_sim.planning.review.replays import Debrief
from city_sim.results.plots import style

_COLOURS = {
    "natural_gas": style.GREY,
    "nuclear": style.PURPLE,
    "clean_firm": "#882255",
    "solar_pv": style.YELLOW,
    "distributed_solar": style.ORANGE,
    "onshore_wind": style.SKY,
    "offshore_wind": style.BLUE,
    "battery": style.GREEN,
}
_OTHER_COLOURS = ("#332288", "#999933", "#44AA99", "#DDCC77", "#AA4499")  # from Paul Tol's palette


def dispatch_chart(dispatch: Dispatch, titles: Mapping[str, str] | None = None) -> style.Chart:
    """The year by day, and its worst week by hour. Charging and spill lie below zero."""
    chart = style.new_chart(6.0)
    year, week = chart.subplots(2)
    worst = dispatch.worst_week
    hours = slice(*dispatch.year.week_edges[worst - 1 : worst + 1])
    _stack(year, dispatch, titles or {}, lambda mw: by_day(mw).mean(1), 1)
    _stack(week, dispatch, titles or {}, lambda mw: mw[hours], HOURS_PER_DAY)
    year.axvspan(
        hours.start / HOURS_PER_DAY,
        hours.stop / HOURS_PER_DAY,
        fill=False,
        edgecolor="black",
        linestyle=":",
    )
    year.set_xlabel("Day of the year")
    week.set_xlabel("Days into the week")
    year.set_title(
        f"The year, as daily means: {dispatch.reliability_pct:z.2f}% of demand served, "
        f"{dispatch.clean_share_pct:z.1f}% clean",
        loc="left",
    )
    week.set_title(f"The worst week, hour by hour: week {worst}", loc="left")
    return style.with_legend(chart, columns=4)


def _stack(
    axes: Axes,
    dispatch: Dispatch,
    titles: Mapping[str, str],
    pick: Callable[[Floats], Floats],
    per_day: int,
) -> None:
    in_gw = dispatch.year.load_mw.max() >= MW_PER_GW
    spare = cycle(_OTHER_COLOURS)
    layers = [
        (
            titles.get(each.name, in_words(each.name)),
            _COLOURS.get(each.name) or next(spare),
            dispatch.output_mw[each.name],
        )
        for each in in_stack_order(dispatch)
    ]
    layers += [("Unserved", style.RED, dispatch.unserved_mw)]
    layers += [("Spilled", style.PALE, -dispatch.spilled_mw)]

    def shown(hourly_mw: Floats) -> Floats:
        values = pick(hourly_mw) / (MW_PER_GW if in_gw else 1)
        return np.append(values, values[-1])  # so that the last step has its width

    load = shown(dispatch.year.load_mw)
    x = np.arange(len(load)) / per_day
    for side in (np.maximum, np.minimum):
        base = np.zeros(len(load))
        for title, colour, hourly in layers:
            if side(hourly, 0).any():
                top, label = base + shown(side(hourly, 0)), style.literal(title)
                axes.fill_between(x, base, top, step="post", color=colour, lw=0, label=label)
                base = top
    axes.step(x, load, where="post", color="black", linewidth=0.9, label="Demand")
    style.tidy(axes).set(xlim=(0, x[-1]), ylabel="GW" if in_gw else "MW")


def debrief_chart(debrief: Debrief) -> style.Chart:
    """The scores that the same moves earn under other luck."""
    chart = style.new_chart()
    axes, counts = style.tidy(chart.subplots()), Counter(debrief.scores)
    axes.bar(list(counts), list(counts.values()), color=style.SKY, label="Replays")
    mean = f"Their mean, {debrief.strategy:.1f}"
    axes.axvline(debrief.strategy, color=style.GREY, linestyle="--", label=mean)
    axes.axvline(debrief.score, color=style.RED, linewidth=2, label=f"This game, {debrief.score}")
    axes.set(xlabel="Score", ylabel="Replays")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    return style.with_legend(chart)
