"""Tariffs from the Utility Rate Database and from scenarios, and what is refused."""

import json
import re
from datetime import date

import pytest

from city_sim import InputError, load_scenario
from city_sim.files.toml import parse_toml
from city_sim.scenario.cautions import cautions
from city_sim.scenario.keys.events import ChangeTariff
from city_sim.scenario.reading.loading import load_with, scenario_from_settings
from city_sim.scenario.scenario import setup_of
from city_sim.scenario.tariffs.reading import read_tariff
from tests.energy.tariffs.made_up import ALWAYS, HALVES, bills_usd, from_urdb, load, rate

TIME_OF_USE = rate([{"rate": 0.1}], [{"rate": 0.3}], fixedchargefirstmeter=5)
DEMAND = {"flatdemandstructure": [[{"rate": 9}]], "flatdemandmonths": [0] * 12}
METERED = '[utility]\nbilling = "metered"\n'
BULK = {
    "_id": {"$oid": "0123abcd"},
    "rateName": "Test rate",
    "fixedChargeFirstMeter": "5",
    "energyRateStrux": [{"energyRateTiers": [{"rate": usd}]} for usd in (0.1, 0.3)],
    "energyWeekdaySched": HALVES,
    "energyWeekendSched": HALVES,
}


@pytest.mark.parametrize(
    "content",
    [
        {"items": [TIME_OF_USE]},
        TIME_OF_USE,
        [TIME_OF_USE],
        json.dumps({"items": [TIME_OF_USE]}),
        BULK,
        TIME_OF_USE | {"demandratchetpercentage": [0] * 12, "lookbackrange": 11, "remark": "new"},
    ],
)
def test_every_form_of_a_download_gives_the_same_bill(content, tmp_path):
    (tmp_path / "rate.json").write_text(json.dumps(content), encoding="utf-8-sig")
    assert bills_usd(read_tariff(tmp_path / "rate.json"), load(100, 10))[0] == pytest.approx(18)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"demandratchetpercentage": [0.8] * 12}, "demandratchetpercentage (a demand ratchet)"),
        ({"lookbackPercent": 0.6}, "lookbackpercent (a lookback"),
        ({"coincidentratestructure": [[{"rate": 4}]]}, "coincidentratestructure (a coincident"),
        ({"stormsurcharge": "2.50"}, "stormsurcharge (an unknown field"),
        ({"energyratestructure": [[{"rate": 1, "levy": 1}]]}, "energyratestructure.0.0.levy"),
        ({"energyratestructure": [[{"rate": 1, "unit": "kWh/hp"}]]}, '"kWh/hp"'),
        ({"energyratestructure": [[{"rate": 1}, {"rate": 2}]]}, "no max"),
        (DEMAND | {"flatdemandunit": "kVA"}, 'flatdemandunit is "kVA"'),
        ({"mincharge": 4, "minchargeunits": "$/kW"}, 'minchargeunits is "$/kW"'),
        ({"dgrules": "Value of Solar"}, 'dgrules is "Value of Solar"'),
        ({"energyweekendschedule": HALVES}, "energyweekendschedule uses period 1"),
        ({"energyweekdayschedule": ALWAYS[:11]}, "energyweekdayschedule"),
        (dict.fromkeys(rate()), "holds no prices"),
    ],
)
def test_what_is_not_priced_is_refused_by_name(fields, words):
    with pytest.raises(InputError, match=re.escape(words)):
        from_urdb(rate() | fields)


def test_what_hours_cannot_show_is_named():
    said = from_urdb(rate(demandReactPwrCharge=0.25, demandwindow=15, **DEMAND)).cautions
    assert [text.split()[0] for text in said] == ["demandreactivepowercharge,", "demandwindow"]


def test_one_of_several_rates_must_be_chosen(tmp_path):
    path = tmp_path / "rates.json"
    path.write_text(json.dumps({"items": [rate(), rate([{"rate": 0.7}], label="second")]}))
    with pytest.raises(InputError, match=r"holds 2 rates.*second \(Test rate\)"):
        read_tariff(path)
    assert read_tariff(path, "second").usd_per_kwh == 0.7


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "rate.json").write_text(json.dumps(TIME_OF_USE))

    def written(text, *overrides):
        (tmp_path / "town.toml").write_text(text)
        return load_with(tmp_path / "town.toml", [("--set", *each) for each in overrides])

    return written


def test_a_resolved_scenario_needs_no_rate_file(scenario, tmp_path):
    event = '[[events]]\non = 2028-01-01\nkind = "tariff"\nurdb = "rate.json"\n'
    text = f'{METERED}[tariffs.homes]\nurdb = "rate.json"\nfixed_usd_day = 1.2\n{event}'
    resolved = scenario(text).to_toml()
    with pytest.raises(InputError, match="no urdb file"):
        scenario_from_settings(parse_toml(text, "town"), str(tmp_path / "town.toml"))
    (tmp_path / "rate.json").unlink()
    setup = setup_of(scenario(resolved))
    assert bills_usd(setup.tariffs.homes, load(100, 10))[0] == pytest.approx(13 + 36.5)
    assert bills_usd(setup.events[0], load(100, 10))[0] == pytest.approx(13 + 5)


def test_a_table_replaces_a_tariff_and_a_key_changes_it(scenario, tmp_path):
    parent = f"{METERED}[tariffs.homes]\nusd_per_kwh = 0.2\nminimum_usd_month = 99\n"
    (tmp_path / "parent.toml").write_text(parent)

    def january(text, *overrides):
        loaded = scenario(f'extends = "parent.toml"\n{text}', *overrides)
        return bills_usd(setup_of(loaded).tariffs.homes, load(100))[0]

    assert january("[tariffs.homes]\nusd_per_kwh = 0.5") == pytest.approx(50)
    assert january("", ("tariffs.homes.usd_per_kwh", 0.5)) == pytest.approx(99)
    assert january("", ("tariffs.homes.urdb", str(tmp_path / "rate.json"))) == pytest.approx(15)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"fixed_usd_month": 9}, "needs usd_per_kwh"),
        ({"usd_per_kwh": 1, "fixed_usd_mnth": 9}, "Did you mean"),
        ({"periods": [{"months": [1], "usd_per_kwh": 1}]}, "0:00 on a weekday in month 2"),
        ({"usd_per_kwh": 1, "periods": [{"usd_per_kwh": 2}]}, "own price is never used"),
        ({"periods": [{"usd_per_kwh": 2}, {"usd_per_kwh": 3}]}, "periods.1 is never used"),
        ({"tiers": [{"usd_per_kwh": 1, "up_to_kwh": 5}]}, "but the last"),
        ({"usd_per_kwh": 1, "exports": "net_metering", "export_usd_per_kwh": 1}, "credits kWh"),
        ({"urdb": "nowhere.json"}, "tariffs.homes.urdb: nowhere.json cannot be read"),
    ],
)
def test_a_tariff_that_makes_no_sense_is_refused(keys, words):
    with pytest.raises(InputError, match=re.escape(words)):
        load_scenario("baseline", {"utility.billing": "metered", "tariffs.homes": keys})


@pytest.mark.parametrize(
    "given",
    [
        {"tariffs.shops.usd_per_kwh": 0.2},
        {"events": [{"on": date(2028, 1, 1), "kind": "tariff", "scale": 2}]},
    ],
)
def test_a_tariff_needs_metered_billing(given):
    with pytest.raises(InputError, match=r'needs utility\.billing = "metered"'):
        load_scenario("baseline", given)


def test_idle_and_scaled_tariffs_are_cautioned(scenario):
    text = f"{METERED}[tariffs.homes]\nusd_per_kwh = 0.2\n"
    assert cautions(setup_of(scenario(text))) == []
    (said,) = cautions(setup_of(scenario(text, ("utility.billing", "output"))))
    assert said.startswith("[tariffs] has no effect")
    (said,) = cautions(setup_of(scenario(text, ("policy.home_power_usd_per_kwh", 0.33))))
    assert "scales the tariff for homes by 2," in said


@pytest.mark.parametrize(
    ("keys", "change"),
    [
        ({"fixed_usd_month": 40}, "to a rate of $0.1225 a kWh and $40.00 a month"),
        ({}, "to a rate of $0.1225 a kWh"),
        ({"minimum_usd_month": 40}, "to a new one"),
    ],
)
def test_a_tariff_event_gives_its_prices_only_where_they_are_all_of_it(keys, change):
    event = ChangeTariff(kind="tariff", on=date(2028, 1, 1), usd_per_kwh=0.1225, **keys)
    assert event.change == change
