import re

import numpy as np
import pytest

from city_sim.planning import Year, dispatch
from city_sim.planning.units import PowerUnit
from city_sim.planning.web.charts import HEIGHT, week_plot, year_plot

MW = PowerUnit("MW", 1e3)


def test_layers_are_stacked_to_the_scale_of_the_axis():
    load = np.repeat([60.0, 100.0], 168)
    done = dispatch(Year(load), {"natural_gas": 0.08})
    plot = week_plot(done, MW, 2)
    assert (plot.ticks[0], plot.ticks[-1]) == ((100, "0"), (0, "100"))
    spans = {
        layer.name: {100 - int(y) * 100 / HEIGHT for y in re.findall(r"V(\d+)", layer.path)}
        for layer in plot.layers
    }
    assert spans == {"natural_gas": {0, 80}, "-unserved": {80, 100}}
    totals = {layer.name: layer.mwh for layer in year_plot(done, MW).layers}
    assert totals == pytest.approx({"natural_gas": 140 * 168, "-unserved": 20 * 168})


def test_the_advisor_s_sizes_are_put_in_the_game_s_unit():
    assert MW.within("0.0125 GW, or 5e-05 GW.").split() == ["12.5", "MW,", "or", "0.05", "MW."]
