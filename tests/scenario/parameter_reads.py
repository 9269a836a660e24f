"""Prints the settings that an eventful run reads. Run it with the compiler off."""

import json

from city_sim.core import tables
from city_sim.planning.on_city.tariffs import review_tariffs
from city_sim.results.report.findings import alerts, findings
from city_sim.scenario import scenario
from city_sim.scenario.cautions import announcing
from city_sim.scenario.reading import draft
from city_sim.scenario.streets import StreetPlan
from city_sim.state import town as town_module
from tests.helpers import building, event, town

read = set()


class Watched(dict):
    def __getitem__(self, name):
        read.add(name)
        return super().__getitem__(name)


def watch():
    """Notes each field that a record, and each key that a topic's settings, is asked for."""
    get, make_setup, store = tables._Row.__getitem__, scenario.Setup.__init__, town_module.store

    def get_field(row, name):  # `row.name` comes here too
        read.add(name)
        return get(row, name)

    def watched_setup(setup, *arguments):
        make_setup(setup, *arguments)
        setup.params = {topic: Watched(values) for topic, values in setup.params.items()}
        setup.city = Watched(setup.city)
        StreetPlan.for_town(1, setup.params["roads"])

    def quiet_store(*arguments):  # filling the records is not reading them
        before = set(read)
        store(*arguments)
        read.intersection_update(before)

    tables._Row.__getitem__ = get_field
    scenario.Setup.__init__, town_module.store = watched_setup, quiet_store
    draft.contradictions = lambda _: []  # nor is validating them
    announcing.cautions = alerts.cautions = lambda _: []


if __name__ == "__main__":
    watch()
    city = town(
        250,
        events=[
            *(
                event("2027-02-01", kind, months=1)
                for kind in ("oil_crisis", "recession", "tech_boom")
            ),
            event("2027-03-01", "build", building=building("school"), bond=True),
            event(
                "2027-04-01",
                "policy",
                set={"basic_income_usd": 9_000, "efficiency_programme": True, "growth": True},
            ),
            event("2027-10-01", "build", building=building("wind_farm", build_months=0), bond=True),
            event("2027-05-01", "demolish", building="apartments"),
            event(
                "2027-09-01",
                "policy",
                set={"basic_income_usd": 0, "pension_usd": 0, "income_tax": 0.6},
            ),
        ],
        buildings=[
            building("software_office", count=9),
            building("shop", count=3),
            building("prison"),
            building("office", height_m=90),
        ],
        params__economy__annual_rate_of_new_employer_businesses=9,
        params__economy__employment_by_sector__J=1,
        params__economy__information_startup_outcomes={"failure_share": 0.1, "giant_share": 0.3},
        params__companies={"monthly_founding_urge": 0.05, "monthly_move_up_chance": 1},
        params__housing={"monthly_crime_chance": 1, "homes_open_to_theft_share": 1},
        params__labour={"weekly_hiring_decision_chance": 0.05, "months_before_discouragement": 1},
        params__town__starting_january_spare=0.05,
        params__town__starting_supply_mix__wind=0.1,
    )
    findings(city.run(13))
    disaster = event("2027-01-01", "climate_disaster")
    hourly = town(
        100,
        grid__resolution="hourly",
        events=[disaster],
        buildings=[building("battery")],
        policy__carbon_price_usd_per_tonne=50,
    )
    review_tariffs(hourly, hourly._town.setup, hourly.run(1))
    levers = {"heat_pump_path_share": 0.5, "managed_charging_share": 0.5, "export_credit": "price"}
    buying = {"own_chance_year": 1, "starting_share": {"rooftop_solar": 0.1, "electric_car": 0.1}}
    town(60, climate__like="mixed", policy=levers, rules__EquipmentPurchases=buying).run(5)
    print(json.dumps(sorted(name for name in read if isinstance(name, str))))
