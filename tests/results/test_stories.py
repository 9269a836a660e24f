import polars as pl
import pytest
from polars.testing import assert_frame_equal

from city_sim import City, Company, Household, InputError, JobSeeker
from tests.helpers import event, town

TROUBLE = [
    *(
        event("2027-02-10", "outage", plant=kind, days=5)
        for kind in ("wind_farm", "coal_plant", "solar_farm", "transmission_tower")
    ),
    event("2027-04-01", "close_road", road="bridges", months=2),
    event("2027-09-15", "close_companies", sector="C", jobs=10_000),
]


@pytest.fixture(scope="module")
def city():
    city = town(events=TROUBLE, trace__sample=10_000)
    city.run(30)
    return city


def test_tracing_changes_no_outcome(city):
    plain = town(events=TROUBLE).run(30)
    assert plain.traces.is_empty()
    for name, table in city.results.tables.items():
        if name not in ("traces", "households_monthly"):
            assert_frame_equal(table, plain.tables[name], check_exact=True)


def test_a_factorys_story_tells_of_power_access_and_its_end(city):
    factory = city.results.companies.filter(close_reason="event")["id"][0]
    story = str(city.history("company", factory))
    assert f"In February 2027 it was short of power, and got {23 / 28:.0%} of its draw." in story
    assert "of its draw. The town's supply fell short on 5 days of that time." in story
    assert "From April 2027 to May 2027 it was hard to reach (no road led there)" in story
    assert "2027-02-10  Outage: 1 × wind_farm" in story
    assert story.endswith("2027-09-15  It closed: an event of the scenario shut it down.")


def test_a_founding_and_each_closure_come_with_their_numbers(city):
    companies = city.results.companies
    new = companies.drop_nulls("founder").row(0, named=True)
    first = city.history("company", new["id"]).events["text"][0]
    assert f"Person {new['founder']}, aged {new['founder_age']}, founded it" in first
    assert f"hoped for ${new['hoped_profit_usd']:,.0f}" in first
    assert 0 <= new["stake_usd"] <= new["invested_usd"]
    for each in companies.filter(close_reason="owner_gave_up").iter_rows(named=True):
        history = city.history("company", each["id"])
        assert f"wanted ${each['accepted_pay_usd']:,.0f}" in history.events["text"][-1]
        assert f"had drawn ${each['last_year_draw_usd']:,.0f}" in history.events["text"][-1]
        assert each["last_year_draw_usd"] < each["accepted_pay_usd"]
        assert ": 0 jobs" not in str(history)
    gone = companies.filter(close_reason="out_of_cash").row(0, named=True)
    loss = -city.history("company", gone["id"]).months["profit_usd"][-1]
    assert loss > gone["closing_cash_usd"]


def test_every_job_lost_or_taken_is_in_a_followed_households_trace():
    city = town(events=TROUBLE[-1:], trace__households=list(range(1, 2_000)))
    results = city.run(12)
    told, months = results.traces.filter(kind="household")["text"], results.city_monthly
    assert told.str.contains(r" took \$").sum() == months["hires"].sum()
    lost = told.str.contains("laid off|dismissed|lost their job").sum()
    assert months["layoffs"].sum() - months["deaths"].sum() - 2 <= lost <= months["layoffs"].sum()
    assert told.str.contains("It left town.*out of work for").any()
    assert not told.str.contains("subclass").any()


def test_a_household_that_was_not_followed_is_replayed(city):
    dark = city.results.households_monthly.filter(pl.col("dark_days") > 0)["id"][0]
    plain = town(events=TROUBLE)
    household = next(iter(plain.agents_by_type[Household].select(lambda each: each.id == dark)))
    plain.run(29)
    household.follow()  # which must not hide what went before
    plain.run(1)
    assert str(household.history()) == str(city.history("household", dark))
    assert "In February 2027 its home was dark on 5 days, for 120 hours" in str(household.history())


def test_with_subclasses_only_the_followed_have_a_story_and_it_names_the_override():
    never = type("Never", (JobSeeker,), {"accepts": lambda *_: False})
    city = town(agent_classes=[never])
    for seeker in city.agents_by_type[JobSeeker]:
        seeker.household.follow()
    hirer = next(iter(city.agents_by_type[Company].sort("seats")))
    hirer.follow()
    traces = city.run(3).traces
    assert traces.filter(kind="household")["text"].str.contains("turned down.*its subclass").any()
    assert set(traces.filter(kind="company")["id"]) <= {hirer.id}
    with pytest.raises(InputError, match=r"trace\.households"):
        city.history("household", min({*range(1, 99)} - set(traces["id"])))


@pytest.mark.parametrize(
    ("kind", "number"), [("company", 999), ("household", 999), ("shop", 1), ("company", 0)]
)
def test_an_unknown_subject_is_refused(kind, number):
    with pytest.raises(InputError):
        City(town(100).results.scenario).history(kind, number)


def test_each_kind_of_decision_gives_its_reason(city):
    told = " ".join(city.results.traces["text"])
    for words in (
        "the usual wage",
        "without a hire",
        "had worked in the trade",
        "used up the cap",
        "founded company",
        "It planned for",
    ):
        assert words in told
    assert "subclass" not in told
