import json
import socket
from collections import Counter

import polars as pl
import pytest

from city_sim import City, InputError, Rule, load_scenario
from city_sim.cli.viewing import view_scenario
from city_sim.core.system import serving
from city_sim.simulation.own_code.code import Code
from city_sim.view.driver import Driver
from city_sim.view.layers import LAYERS
from city_sim.view.session import Session
from tests.helpers import assert_same_tables, town


@pytest.fixture(scope="module")
def lived_in():
    city = town(500, months=4)
    city.run(1)
    return city


@pytest.fixture
def session(lived_in):
    return Session(lived_in.fork())


def colours(session, layer):
    """The legend's label for each building, by its id."""
    session.colour_by(layer)
    picture = session.picture()
    labels = [
        picture["shading"]["keys"][int(code)]["label"] for code in picture["shading"]["codes"]
    ]
    return dict(zip(picture["plan"]["id"], labels, strict=True))


def test_watching_changes_nothing_but_what_was_asked(session, lived_in):
    session.set_policy("income_tax", 0.5), session.set_policy("income_tax", 0.3)
    session.start_shock("oil_crisis"), session.start_shock("oil_crisis")  # a double click
    for span in ("day", "week", "month", "month"):
        session.advance(span)
        json.dumps(session.picture(), allow_nan=False)
    same = lived_in.fork()
    same.set_policy(income_tax=0.5), same.set_policy(income_tax=0.3)
    same.add_event("oil_crisis", months=12)
    assert_same_tables(session.city.results, same.run(2))
    session.reset()
    assert_same_tables(session.city.results, lived_in.results)


def test_the_colours_agree_with_the_frames(session):
    frames = session.city.frames
    incomes = frames.households.group_by("building").agg(pl.col("usual_income_usd").mean())
    shown = colours(session, "income")
    for building, usd in incomes.rows():
        assert (shown[building] == "$4,000 to $6,000") == (4_000 <= usd < 6_000)
        assert (shown[building] == "$10,000 or more") == (usd >= 10_000)
    seeking = frames.people.filter(status="seeking")
    homes = seeking.join(frames.households, left_on="household", right_on="id")["building"]
    shown = colours(session, "unemployment")
    assert {each for each in shown if "%" in shown[each]} == set(homes) != set()
    first = frames.buildings["id"][0]
    session.city._town.buildings.rows["solar_kw"][0] = 12
    assert {k: v for k, v in colours(session, "solar").items() if v != "No panels"} == {
        first: "10 to 100 kW"
    }
    for layer in LAYERS:
        counts = Counter(colours(session, layer).values())
        assert all(counts[k["label"]] == k["count"] for k in session.picture()["shading"]["keys"])


def test_a_blackout_still_shows_at_the_months_close_and_no_longer(session):
    session.start_shock("blackout")
    home = session.city.frames.households["building"][0]
    seen = []
    for span in ("day", "month", "day"):
        session.advance(span)
        seen.append(colours(session, "dark")[home])
    assert seen == ["Homes dark yesterday", "Dark earlier in February", "Homes lit"]


def test_a_story_has_its_past_once_and_goes_on(session):
    session.start_shock("oil_crisis"), session.advance("month")
    session.choose_building(session.city.frames.households["building"][0])
    assert session.look_back()
    assert not session.look_back()
    session.start_shock("blackout"), session.advance("month")
    story = session.picture()["story"]
    text = " ".join(line for _, line in story["lines"])
    assert (story["lines"][-1][0], story["note"]) == ("2027-01-01", "")
    for once in ("A household of", "The oil crisis", "In March 2027 its home was dark on 3 days"):
        assert text.count(once) == 1
    company = session.city.frames.companies.row(0, named=True)
    session.choose_building(company["building"])
    assert session.picture()["story"]["title"] == f"company {company['id']}"


def test_a_slider_shows_its_change_and_any_caution_at_once(session):
    session.set_policy("minimum_wage_usd", 100)
    picture = session.picture()
    sliders = {each["name"]: each["value"] for each in picture["levers"]["sliders"]}
    assert sliders["minimum_wage_usd"] == 100
    assert "solar_rebate_usd_per_kw" not in sliders
    assert "has no effect" in picture["header"]["cautions"][0]


def settled(driver, *messages):
    """The picture once a refusal, which comes last, has been dealt with."""
    for message in (*messages, ["building", 0]):
        driver.act(message)
    picture = driver.picture
    while not picture["status"]["problem"] or picture["status"]["busy"]:
        picture = driver.next_picture(picture, 1)
    return picture


def test_a_rule_that_raises_is_shown_and_reset_recovers():
    class Faulty(Rule):
        def monthly(self, city):
            return len(city.frames.people) / 0

    driver = Driver(
        Session(City(load_scenario("baseline", {"city.residents": 100}), rules=[Faulty]))
    )
    picture = settled(driver, ["step", "month"])
    assert picture["status"]["problem"] == "There is no building 0."
    assert not picture["header"]["can_go_on"]
    for words in ("2027-01-31", "ZeroDivisionError", "test_session.py, line"):
        assert words in picture["header"]["failure"]
    session = driver.session
    session.reset(), session.advance("day")
    session.choose_building(session.city.frames.households["building"][0]), session.look_back()
    assert session.picture()["story"]["note"] == "It has been followed since 2027-01-02."


def test_a_missing_extra_and_a_port_in_use_are_named(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        view_scenario(load_scenario("baseline"), Code(), taken.getsockname()[1], False)
    monkeypatch.setattr(serving, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r'pip install ".\[view\]"'):
        serving.require_extra("view")
