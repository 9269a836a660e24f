import mesa
import numpy as np
import pytest

from city_sim import City, Company, Household, JobSeeker, load_scenario
from tests.helpers import town

SMALL = load_scenario("baseline", {"city.residents": 300, "months": 2})


def test_agent_sets():
    city = town()
    sectors = city.run(1).sectors_monthly
    companies = city.agents_by_type[Company]
    jobs = companies.groupby("sector").agg("jobs", sum)
    assert jobs == dict(sectors.filter(sectors["jobs"] > 0).select("sector", "jobs").rows())
    companies.select(at_most=3).do(lambda company: setattr(company, "seen", True))
    assert sum(companies.get("seen", handle_missing="default", default_value=False)) == 3
    assert len(companies.shuffle()) == len(companies)
    assert city.agents.select(agent_type=Household).agg("savings_usd", np.min) >= 0


class Watched(City):
    def __init__(self, scenario, rng=None):
        super().__init__(scenario, rng=rng)
        self.datacollector = mesa.DataCollector(
            model_reporters={"seekers": lambda city: len(city.agents_by_type[JobSeeker])},
            agenttype_reporters={Company: {"jobs": "jobs"}},
        )

    def step(self):
        super().step()
        self.datacollector.collect(self)


def test_a_data_collector_of_ones_own_and_a_fork_of_it():
    city = Watched(SMALL)
    city.run(1)
    twin = city.fork()
    last = twin.run().city_monthly.row(-1, named=True)
    assert len(city.datacollector.get_model_vars_dataframe()) == city.steps == 31
    assert twin.datacollector.get_model_vars_dataframe()["seekers"].iloc[-1] == last["unemployed"]
    jobs = twin.datacollector.get_agenttype_vars_dataframe(Company)
    assert jobs.loc[59, "jobs"].sum() == last["employed"]


@pytest.mark.parametrize("period", [-1, 1])
def test_batch_run_on_a_plain_city(period):
    rows = mesa.batch_run(
        City,
        {"scenario": SMALL, "rng": [3, 4]},
        data_collection_period=period,
        display_progress=False,
    )
    assert len(rows) == (2 if period == -1 else 2 * 59)
    for seed in (3, 4):
        last = [row for row in rows if row["rng"] == seed][-1]
        assert last["treasury_usd"] == City(SMALL, seed).run().summary["treasury_usd"]


def test_agents_of_ones_own_live_beside_ours():
    class Inspector(mesa.Agent):
        pass

    city = town(300)
    inspector = Inspector(city)
    inspector.case = next(iter(city.agents_by_type[Company]))
    twin = city.fork()
    (copy,) = twin.agents_by_type[Inspector]
    assert inspector in city.agents
    assert (copy.model, copy.case) == (twin, next(iter(twin.agents_by_type[Company])))


def test_a_person_is_themselves_in_any_role():
    city = town(300)
    shop = next(each for each in city.agents_by_type[Company] if each.owner)
    assert shop.owner in shop.staff
    assert all(each in each.household.members for each in city.agents_by_type[JobSeeker])
    assert shop.owner not in city.fork().agents


def test_a_subclasss_step_is_called_daily_and_a_misspelt_decision_is_named():
    class Diarist(Household):
        days = 0

        def step(self):
            self.days += 1

        def budget(self):
            return 0

    with pytest.warns(UserWarning, match="Did you mean budget_usd"):
        city = town(100, agent_classes=[Diarist])
    city.run(1)
    assert city.agents_by_type[Household].agg("days", max) == 31
