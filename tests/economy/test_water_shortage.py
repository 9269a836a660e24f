import pytest

from tests.helpers import building, event, town


def water_lines(table):
    return table.filter(topic="water")["text"].to_list()


def test_a_shortage_is_in_the_tables_the_log_and_the_stories():
    events = [event("2027-02-01", "demolish", building="water_works")]
    wells = {"params__companies__water_m3_per_home": 1, "params__companies__wells_m3_day": 100}
    city = town(10_000, events=events, trace__households=[5], **wells)
    results = city.run(2)
    february = results.city_monthly.row(1, named=True)
    homes = results.city_monthly["households"][0]
    assert (february["water_supply_m3_day"], february["water_share"]) == (100, 0)
    assert february["homes_water_share"] == pytest.approx(100 / homes, rel=0.01)
    ((text, warning),) = results.log.filter(topic="water").select("text", "warning").rows()
    assert warning
    assert "February 2027, with 100 m³ a day" in text
    assert "the town has no water works" in text
    farm = results.companies.filter(sector="A")["id"][0]
    assert results.companies_monthly.filter(id=farm)["water_share"].to_list() == [1, 0]
    assert water_lines(city.history("company", farm).events) == [
        "In February 2027 it was short of water, and got 0% of what it needed. "
        "That held its output to the same share."
    ]
    assert water_lines(city.history("household", 5).events) == [
        "In February 2027 the town was short of water: companies got 0% of theirs, and homes got "
        f"{100 / homes:.0%} of theirs."
    ]
    departments = results.companies.filter(civic=True)["id"]
    assert not any(water_lines(city.history("company", each).events) for each in departments)


def test_the_log_names_the_cause_once_and_says_when_it_is_over():
    dark = event("2027-02-01", "outage", plant="coal_plant", months=2)
    coal = {"city__power": "none", "buildings": [building("coal_plant", output_kwh_day=1e7)]}
    began, ended = water_lines(town(10_000, events=[dark], **coal).run(4).log)
    assert "a water works was short of power" in began
    assert ended == "There was enough water again in April 2027."
