import copy
import gc
import weakref

import mesa
import pytest

from city_sim import City, Company, Founder, Household, InputError, JobSeeker, load_scenario
from tests.helpers import event, town


def test_agents_mirror_the_tables():
    city = town()
    last = city.run(3).city_monthly.row(-1, named=True)
    by_type = city.agents_by_type
    assert isinstance(city, mesa.Model)
    assert city.steps == 31 + 28 + 31
    assert len(by_type[Household]) == last["households"]
    assert len(by_type[JobSeeker]) == last["unemployed"]
    assert by_type[Company].agg("jobs", sum) == last["employed"]
    assert sum(len(each.members) for each in by_type[Household]) == last["residents"]
    shops = by_type[Company].select(lambda company: company.sector == "G")
    assert all(shop.owner.employer is shop and len(shop.staff) == shop.jobs for shop in shops)
    assert set(by_type[Founder]) == set(by_type[Company].get("owner")) - {None}
    everyone = city.agents
    assert len(everyone) == sum(len(agents) for agents in by_type.values())
    assert len(set(everyone.get("unique_id"))) == len(everyone)
    assert all(isinstance(agent, mesa.Agent) for agent in everyone)


def test_an_agent_whose_subject_has_gone_says_so():
    city = town(events=[event("2027-01-02", "close_companies", sector="C", jobs=10_000)])
    factory = next(iter(city.agents_by_type[Company].select(lambda company: company.sector == "C")))
    for months in (0, 6):  # before and after its row is used again
        city.step()
        city.step()
        city.run(months)
        assert factory not in city.agents
        with pytest.raises(ReferenceError):
            _ = factory.jobs


def test_a_city_with_agents_can_be_freed():
    city = town(300)
    assert len(city.agents)
    reference = weakref.ref(city)
    del city
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    "make",
    [
        lambda: City({"seed": 1}),
        lambda: City(load_scenario("baseline"), seed=-1),
        lambda: town(agent_classes=[int]),
        lambda: town(agent_classes=[Company, Company]),
        lambda: town(10).run(months=1.5),
    ],
)
def test_bad_arguments(make):
    with pytest.raises(InputError):
        make()


def test_rng_is_another_name_for_seed_and_a_city_refuses_to_be_copied():
    city = City(load_scenario("baseline", {"city.residents": 50}), rng=9)
    assert city.run(1).scenario.seed == 9
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(city)


def test_links_join_agents_and_frames_agree_with_them():
    city = town(base="winter_brownout")
    city.run(16)
    for _ in range(17):  # into the storm
        city.step()
    frames, by_type = city.frames, city.agents_by_type
    for frame, agents in (
        (frames.households, by_type[Household]),
        (frames.companies, by_type[Company]),
        (frames.people.filter(status="seeking"), by_type[JobSeeker]),
    ):
        assert len(agents) == frame.height > 0
        for agent, row in zip(agents, frame.iter_rows(named=True), strict=True):
            if "last_employer" in row:
                row["last_employer_id"] = row.pop("last_employer")
            for name, value in row.items():
                found = getattr(agent, name, value)
                assert getattr(found, "id", found) == value, name
    assert frames.households["is_dark"].any()
    staffed = (
        frames.people.group_by("employer")
        .len()
        .join(frames.companies, left_on="employer", right_on="id")
    )
    assert staffed["len"].to_list() == staffed["jobs"].to_list()
    assert frames.households["building"].is_in(frames.buildings["id"].to_list()).all()
    let_go = next(iter(by_type[JobSeeker].select(lambda seeker: seeker.last_employer is not None)))
    assert let_go.last_employer.id == let_go.last_employer_id


def test_last_months_figures_add_up_to_the_tables():
    city = town(city__migration=False, params__population__mortality={"doubling_years": 100})
    results, homes = city.run(2), city.agents_by_type[Household]
    month = results.city_monthly.row(-1, named=True)
    assert homes.agg("income_usd", sum) == pytest.approx(month["household_income_usd"])
    assert homes.agg("spending_usd", sum) == pytest.approx(month["household_spending_usd"])
    assert next(iter(homes)).draw_kwh_day == pytest.approx(
        30 * city._town.params.seasonal_demand[2]
    )
    factory = next(iter(city.agents_by_type[Company].select(lambda company: company.sector == "C")))
    books = results.companies_monthly.filter(id=factory.id).row(-1, named=True)
    assert (factory.revenue_usd, factory.profit_usd) == (books["revenue_usd"], books["profit_usd"])


def test_a_notebook_shows_an_agents_attributes_as_text():
    company = next(iter(town(300).agents_by_type[Company]))
    company.note = "<b>mine</b>"
    shown = company._repr_html_()
    assert f"<th>jobs</th><td>{company.jobs}</td>" in shown
    assert "&lt;b&gt;mine" in shown
