import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import Rectangle, StepPatch

from city_sim import InputError
from city_sim.results.plots.style import SOURCE_COLOURS, narrow
from city_sim.results.plots.svg import as_svg
from tests.helpers import bare, building, event, town

STORM = event("2027-02-10", "outage", plant="wind_farm", days=5)


@pytest.fixture(scope="module")
def results():
    return town(events=[STORM, event("2027-03-01", "close_road", road="bridges", months=1)]).run(4)


def texts(chart):
    return " ".join(
        each.get_text() for each in chart.findobj(lambda part: hasattr(part, "get_text"))
    )


def test_a_days_bars_are_its_kilowatt_hours():
    city = bare(
        building("house", count=10),
        building("coal_plant", output_kwh_day=100),
        start="2027-04-01",
        params__energy__seasonal_demand=[1] * 12,
    )
    supply, _, ladder = city.run(1).plots.energy_today("2027-04-02").axes
    assert [bar.get_width() for bar in supply.patches] == [90]
    assert [bar.get_width() for bar in ladder.patches if bar.get_width()] == [90, 210]
    assert not {to_hex(bar.get_facecolor()).upper() for bar in ladder.patches} & {
        *SOURCE_COLOURS.values()
    }
    assert supply.texts[0].get_text() == "Power delivered: 30.0%"
    assert supply.get_title("left") == "2027-04-02: 90 of 300 kWh, at 820 g CO₂e per kWh"


def test_a_day_shows_the_award_as_it_stood_that_day(results):
    assert "No month has closed yet" in texts(results.plots.energy_today("2027-01-30"))
    shown = texts(results.plots.energy_today("2027-03-15"))
    assert "Clean Current: no file" in shown
    assert "2 of 12 months" in shown
    assert "4 of 12 months" in texts(results.plots.energy_today())


def test_the_flow_diagram_and_the_budget_show_the_tables_totals(results):
    flows = results.flows_monthly
    wages = flows.filter(purpose="wages")["paid_cents"].sum()
    moved = flows.filter(flows["payer"] != flows["payee"])["paid_cents"].sum()
    (axes,) = results.plots.money_flows().axes
    heights = [bar.get_height() for bar in axes.patches if bar.get_x() == pytest.approx(1, abs=0.1)]
    assert sum(heights) == pytest.approx(1)
    assert pytest.approx(wages / moved) in heights
    bars = results.plots.budget().axes[0].findobj(Rectangle)
    tax = results.budget_monthly.filter(line="Income Tax")["paid_usd"].sum()
    assert pytest.approx(tax) in [bar.get_width() for bar in bars]


@pytest.mark.parametrize(
    "name", ["supply_stack", "jobs", "sector_cards", "who_is_hurt", "treasury"]
)
def test_events_are_marked(results, name):
    shown = texts(getattr(results.plots, name)())
    assert "outage" in shown
    assert "close road" in shown


def test_a_map_with_no_towers_fits_a_phone():
    with narrow():  # a layout that fails is a warning, and so an error here
        assert b"Dark homes: none" in as_svg(bare().run().plots.town_map())


def test_a_ledger_shows_who_arrived_and_what_stopped_the_rest(results):
    months = results.companies_monthly
    cut_off = months.filter(months["customer_access"] < 0.9, obstacle="no_road").row(0, named=True)
    chart = results.plots.company_ledger(cut_off["id"])
    lines = {each.get_label(): each.get_data().values for each in chart.findobj(StepPatch)}
    assert np.nanmin(lines["workers"]) == cut_off["worker_access"]
    assert np.nanmin(lines["customers"]) == cut_off["customer_access"]
    assert "hard to reach: no road" in texts(chart)


@pytest.mark.parametrize(
    "draw",
    [
        lambda _: town(10).results.plots,
        lambda results: results.plots.energy_today("2031-01-01"),
        lambda results: results.plots.energy_today("soon"),
        lambda results: results.plots.energy_year(1999),
        lambda results: results.plots.company_ledger(10**6),
    ],
)
def test_what_cannot_be_drawn_is_refused(results, draw):
    with pytest.raises(InputError):
        draw(results)
