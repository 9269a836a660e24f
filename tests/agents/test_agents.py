import copy
import gc
import weakref

import mesa
import pytest

from city_sim import City, Company, Founder, Household, InputError, JobSeeker, load_scenario
from city_sim.core.errors import DecisionError
from tests.helpers import assert_books_balance, assert_same_tables, event, town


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
    factory = city.agents_by_type[Company].select(lambda company: company.sector == "C")[0]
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


def test_subclasses_that_only_call_super_change_nothing():
    asked = set()

    def passing_through(base, *methods):
        def wrap(name):
            def method(self, *question):
                asked.add(name)
                return getattr(base, name)(self, *question)

            return method

        return type(f"My{base.__name__}", (base,), {name: wrap(name) for name in methods})

    classes = [
        passing_through(JobSeeker, "accepts"),
        passing_through(Founder, "founds"),
        passing_through(Company, "plans_staff", "closes"),
        passing_through(Household, "leaves"),
    ]
    city = town(base="oil_crisis", agent_classes=classes)
    assert_same_tables(city.run(36), town(base="oil_crisis").run(36))
    assert asked == {"accepts", "founds", "plans_staff", "closes", "leaves"}
    assert set(city.agents_by_type[Company]) == set(city.agents_by_type[classes[2]])


def test_every_hire_passes_through_accepts():
    taken = []

    class Picky(JobSeeker):
        def accepts(self, offer):
            answer = offer.wage_usd >= 4_000 and super().accepts(offer)
            if answer:
                taken.append(self.status)
            return answer

    results = town(agent_classes=[Picky]).run(18)
    assert results.city_monthly["hires"].sum() == len(taken)
    assert set(taken) == {"seeking", "employed"}
    assert_books_balance(results)


def test_an_agent_keeps_its_own_state():
    class Counting(Company):
        def __init__(self, model):
            super().__init__(model)
            self.months, self.first_jobs = 0, self.jobs

        def closes(self):
            self.months += 1
            return self.sector == "G" and self.months == 3

    closed = town(agent_classes=[Counting]).run(3).companies.drop_nulls("closed")
    assert closed.select("sector", "close_reason").unique().rows() == [("G", "own_decision")]


@pytest.mark.parametrize(
    ("method", "words"),
    [(lambda _: 1 / 0, "failed in plans_staff"), (lambda _: 10**6, "from 1 to its")],
)
def test_a_broken_decision_names_the_agent_and_stops_the_city(method, words):
    city = town(300, agent_classes=[type("Broken", (Company,), {"plans_staff": method})])
    with pytest.raises(DecisionError, match=rf"<Broken \d+> .*{words}"):
        city.run(1)
    with pytest.raises(RuntimeError, match="cannot go on"):
        city.step()


@pytest.mark.parametrize(
    "make",
    [
        lambda: City("baseline"),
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
