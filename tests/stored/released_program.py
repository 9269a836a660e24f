"""A program written against 0.1.0. It uses every documented name, and is never rewritten.

Each part runs in an empty folder and returns what it was given. `shapes-1.json` holds the shapes
of those values under 0.1.0: their keys, columns and types.
"""

import io
import json
import re
import sys
from contextlib import redirect_stdout, suppress
from datetime import date
from pathlib import Path
from unittest.mock import patch

import mesa
import numpy as np
import polars as pl

import city_sim
from city_sim import City, Company, Founder, Household, JobSeeker, load_scenario, planning
from city_sim.cli.app import main

STUDIES = Path(__file__).parent / "studies-1"
TOWN = {"city.residents": 100, "months": 1}
PERSON = """id age status trade has_degree has_record household employer wage_usd days_out_of_work
    last_employer last_employer_id"""


def shape(value):
    if isinstance(value, pl.DataFrame):
        return {name: str(dtype.base_type()) for name, dtype in value.schema.items()}
    if isinstance(value, dict):
        return {str(key): shape(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return {"first": shape(value[0]) if value else None}
    kinds = {"flag": bool | np.bool_, "number": int | float | np.number, "text": str, "date": date}
    named = (name for name, kind in kinds.items() if isinstance(value, kind))
    return None if value is None else next(named, "object")


def read(thing, names):
    return {name: getattr(thing, name) for name in names.split()}


def a_city():
    scenario = load_scenario(source="baseline", overrides=TOWN | {"grid.resolution": "hourly"})
    city = City(scenario=scenario, seed=1)
    city.add_event(kind="oil_crisis", on=date(2027, 1, 9), months=1)
    city.set_policy(income_tax=0.25)
    city.step()
    city.fork().run(months=1)
    city.run()
    city.save(folder="run", report=False, force=True)
    results = city_sim.load_results(folder="run")
    company = next(each for each in city.agents_by_type[Company] if not each.is_civic)
    plots = results.plots
    plain = """supply_stack ladder dark_homes january_spare carbon budget treasury money_flows jobs
        sector_cards who_is_hurt town_map"""
    charts = [draw() for draw in read(plots, plain).values()]
    charts += [plots.energy_today(on="2027-01-02"), plots.energy_year(year=2027)]
    charts += [plots.week(first="2027-01-02"), plots.company_ledger(company_id=company.id)]
    daily = load_scenario("baseline", TOWN)
    return {
        "exports": read(city_sim, "__version__ InputError DecisionError Results Scenario"),
        "scenario": read(scenario, "title description seed start months"),
        "toml": scenario.to_toml(),
        "city": read(City.resume(folder="run", agent_classes=()), "today results agents running"),
        "frames": read(city.frames, "people households companies buildings"),
        "results": read(results, "tables summary scenario")
        | read(results, " ".join(results.tables)),
        "run.json": json.loads(Path("run/run.json").read_bytes()),
        "files": dict.fromkeys((path.name for path in Path("run").iterdir()), True),
        "history": read(city.history("company", company.id), "events months"),
        "charts": [chart.get_axes() for chart in charts],
        "collector": dict.fromkeys(city.datacollector.get_model_vars_dataframe().columns, True),
        "batch": mesa.batch_run(
            City, {"scenario": daily, "rng": [1]}, max_steps=2, display_progress=False
        ),
    }


def agents():
    seen = {}

    def note(name, value):
        seen.setdefault(name, value)
        return value

    class Seeker(JobSeeker):
        @classmethod
        def applies_to(cls, seeker):
            return seeker.age > 0

        def reservation_wage_usd(self):
            note("seeker", read(self, f"{PERSON} draws_benefit"))
            return note("reservation_wage_usd", super().reservation_wage_usd())

        def accepts(self, offer):
            note("offer", read(offer, "company sector wage_usd"))
            return note("accepts", super().accepts(offer))

    class Dreamer(Founder):
        def chooses_sector(self):
            note("founder", read(self, f"{PERSON} optimism"))
            return note("chooses_sector", super().chooses_sector())

        def chooses_premises(self, options):
            return note("chooses_premises", super().chooses_premises(options))

        def founds(self, venture):
            names = "sector building district seats rent_usd staff hoped_profit_usd"
            note("venture", read(venture, names))
            return note("founds", super().founds(venture))

    class Firm(Company):
        def wage_offer_usd(self):
            return note("wage_offer_usd", super().wage_offer_usd())

        def ranks(self, applicants):
            return note("ranks", super().ranks(applicants))

        def plans_staff(self):
            return note("plans_staff", super().plans_staff())

        def closes(self):
            return note("closes", super().closes())

    class Family(Household):
        def budget_usd(self):
            return note("budget_usd", super().budget_usd())

        def leaves(self):
            return note("leaves", super().leaves())

    scenario = load_scenario("baseline", {"city.residents": 1_000})
    city = City(scenario, rng=1, agent_classes=[Seeker, Dreamer, Firm, Family])
    household = next(iter(city.agents_by_type[Household]))
    household.follow()
    while len(seen) < 15 and city.running:
        city.run(1)
    household = next(iter(city.agents_by_type[Household]))
    company = next(each for each in city.agents_by_type[Company] if not each.is_civic)
    of_a_household = """id members district housing income_class cash_usd savings_usd
        usual_income_usd rent_usd basics_usd income_usd spending_usd energy_usd missed_usd dark_days
        dark_hours is_dark draw_kwh_day pollution"""
    of_a_company = """id sector district is_civic opened owner staff jobs seats openings
        productivity cash_usd rent_usd revenue_usd profit_usd power_kwh obstacle rung power_share
        draw_kwh_day"""
    return seen | {
        "household": read(household, of_a_household),
        "member": read(household.members[0], PERSON),
        "company": read(company, of_a_company),
        "story": str(company.history()),
        "household's story": read(household.history(), "events months"),
    }


def studies():
    usual = {"jobs": 1, "scheduler": None, "out": None, "resume": False, "force": False}
    usual |= {"progress": False}
    compared = city_sim.compare(
        "baseline", STUDIES / "higher_tax.toml", seeds=2, overrides=TOWN, **usual
    )
    swept = city_sim.sweep(study=STUDIES / "sweep.toml", **usual)
    fitted = city_sim.calibrate(study=STUDIES / "calibration.toml", **usual)
    kinds = (city_sim.Comparison, city_sim.Sweep, city_sim.Calibration)
    assert all(map(isinstance, (compared, swept, fitted), kinds))
    return {
        "compare": read(compared, "runs inputs differences groups carbon monthly failures"),
        "metrics": dict.fromkeys(compared.differences["metric"], True),
        "tables": dict.fromkeys([*compared.tables, *swept.tables, *fitted.tables], True),
        "chart": compared.chart("unemployment_rate").get_axes(),
        "sweep": read(swept, "runs means sensitivity failures"),
        "calibrate": read(fitted, "runs trials fit failures values scenario"),
    }


BOARD = """
name = "An island"
stages = [{ year = 2030, build_tokens = 5, peak_gw = 0.05, clean_pct = [30, 10] }]
resources = [
    { name = "natural_gas", existing = true, start_gw = 0.06, gw_per_token = 0.02 },
    { name = "solar_pv", gw_per_token = 0.02 },
]
"""
MOVES = ("maintain natural_gas 3", "build solar_pv 2", "commit", "shape resilience", "simulate")


def the_game():
    Path("island.toml").write_text(BOARD)
    Path("year.csv").write_text("load_mw,solar_pv\n" + "40,0\n50,0.5\n" * 4_380)
    year = planning.read_year(path="year.csv")
    board, gw = planning.load_board("island.toml"), {"natural_gas": 0.06}
    game = planning.new_game(board=board, seed=7, data=[year]).with_year(stage=1, year=year)
    with suppress(planning.IllegalMoveError):
        game.play("simulate")
    over = game.play(*MOVES)
    planning.save_game(game=over, path="game.json")
    resources = (
        planning.Resource("diesel", cost_usd_per_mwh=250, emitting=True, minimum_share=0),
        planning.Resource("tide", ramp_up=1, ramp_down=1),
        planning.Resource("tank", storage_hours=6, charge_efficiency=0.8, discharge_efficiency=1),
    )
    own = planning.Year(
        load_mw=year.load_mw, availability={"tide": np.full(8_760, 0.5)}, resources=resources
    )
    done = planning.dispatch(year=own, gw={"diesel": 0.02, "tide": 0.03, "tank": 0.005})
    totals = """cost_usd penalty_usd unserved_mwh emitting_mwh spilled_mwh reliability_pct
        clean_share_pct reserve_margin_pct worst_week output_mw stored_mwh unserved_mw spilled_mw"""
    debrief = planning.debrief(game=over, seeds=2)
    town = planning.new_city_game(scenario=load_scenario("baseline", TOWN), board=board, seed=1)
    assert isinstance(over.restart(seed=2), planning.Game)
    return {
        "game": read(planning.load_game(path="game.json", data=[year]), "moves score is_over"),
        "portfolio": over.portfolio,
        "shock": over.results[0].demand_shock,
        "view": over.view(),
        "trial": game.trial(gw=gw).dispatch.clean_share_pct,
        "outcome": over.outcome(stage=1).dispatch.reliability_pct,
        "advice": read(planning.advise(game=game, bot="advisor", effort=0.02), "moves reasons"),
        "bot": planning.play_bot(game=game, bot="greedy", effort=0.02).score,
        "risk": read(planning.assess_risk(game=game, gw=gw, draws=2), "total expected_points"),
        "debrief": read(debrief, "score scores strategy luck"),
        "dispatch": read(done, totals),
        "charts": [planning.dispatch_chart(dispatch=done), planning.debrief_chart(debrief=debrief)],
        "town": {"view": town.view(), "days": town.city_results.grid_daily},
    }


def command(line):
    with (
        patch.object(sys, "argv", ["city-sim", *line.split()]),
        redirect_stdout(io.StringIO()) as printed,
    ):
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise
    return json.loads(printed.getvalue()) if "--json" in line else printed.getvalue()


def commands():
    names = """run resume report explain export check validate scenarios params schema init compare
        sweep calibrate serve"""
    plans = "boards play resume dispatch risk debrief score"
    every = ["", *names.split(), *(f"plan {name}" for name in plans.split())]
    flags = {name: re.findall(r"^ +(--[\w-]+)", command(f"{name} --help"), re.M) for name in every}
    Path("island.toml").write_text(BOARD)
    Path("moves.txt").write_text("; ".join(MOVES))
    town = "--set city.residents=100 --months 1"
    lines = (
        "init mine.toml",
        "check mine.toml --set policy.income_tax=0.3",
        f"run baseline {town} --out a --seed 2 --no-report --force --checkpoint-every 9 --json",
        "resume a --months 1 --out b --no-report --json",
        "explain a company 1",
        "export a --format csv --out tables",
        f"compare baseline oil_crisis {town} --seeds 2 --jobs 1 --out c --json",
        "plan play island.toml --seed 3 --moves moves.txt --save saves/one.json --json",
        "plan dispatch --gw natural_gas=0.06 --board island.toml --stage 1 --csv hours.csv --json",
        "plan risk island.toml --gw natural_gas=0.06 --resilient --draws 2 --json",
        "plan debrief saves/one.json --seeds 2 --json",
        "plan score saves --board island.toml --seed 3 --csv marks.csv --json",
    )
    return {
        "flags": {name: dict.fromkeys(found, True) for name, found in flags.items()},
        "printed": {line: command(line) for line in lines},
        "csv": {
            name: dict.fromkeys(pl.read_csv(name).columns, True)
            for name in ("hours.csv", "marks.csv", "tables/city_monthly.csv", "c/differences.csv")
        },
    }


PARTS = (a_city, agents, studies, the_game, commands)
