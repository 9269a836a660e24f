import pickle
import re
from datetime import date

import pytest

from city_sim import InputError, load_scenario
from city_sim.scenario.cautions import cautions
from city_sim.scenario.scenario import setup_of


@pytest.fixture
def write(tmp_path):
    def write(text, name="case.toml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


PARENT = """
years = 3
title = "Parent"
policy = { income_tax = 0.3, sales_tax = 0.1 }
params.energy.carbon_g_per_kwh.coal = 700
params.region.buyers = [{ wants = "wind", kwh_day = 1, via = ["north"] }]
buildings = [{ kind = "house" }]
events = [{ on = 2028-01-01, kind = "recession" }]
"""
CHILD = """
extends = "../parent.toml"
months = 5
policy.income_tax = 0.1
params.energy.carbon_g_per_kwh.wind = 5
params.region.buyers = [{ wants = "coal", kwh_day = 2, via = ["east"] }]
buildings = [{ kind = "data_center" }]
events = [{ on = 2027-02-01, kind = "tech_boom" }]
"""


def test_extends_merges_tables_adds_entries_and_replaces_other_lists(write):
    write(PARENT, "parent.toml")
    scenario = load_scenario(write(CHILD, "below/child.toml"))
    setup = setup_of(scenario)
    assert (scenario.months, scenario.title) == (5, "child")
    assert (setup.policy["income_tax"], setup.policy["sales_tax"]) == (0.1, 0.1)
    carbon = setup.params["energy"]["carbon_g_per_kwh"]
    assert (carbon["coal"], carbon["wind"], carbon["solar"]) == (700, 5, 45)
    assert [buyer.wants for buyer in setup.buyers] == ["coal"]
    assert [each.kind for each in setup.buildings] == ["house", "data_centre"]
    assert [each.kind for each in setup.events] == ["recession", "tech_boom"]


def test_overrides_reach_into_tables_and_lists():
    changes = {"months": 7, "events.0.months": 2, "params.region.neighbours[1].spare_kwh_day": 5}
    setup = setup_of(load_scenario("oil_crisis", changes))
    assert (setup.months, setup.events[0].months, setup.neighbours[1].spare_kwh_day) == (7, 2, 5)
    assert setup_of(load_scenario("oil_crisis")).neighbours[1].spare_kwh_day == 1_000_000


def test_a_resolved_scenario_loads_back_the_same(write):
    write(PARENT, "parent.toml")
    resolved = load_scenario(write(CHILD, "below/child.toml")).to_toml()
    assert "extends" not in resolved
    assert load_scenario(write(resolved)).to_toml() == resolved
    assert pickle.loads(pickle.dumps(load_scenario(write(resolved)))).to_toml() == resolved


BUILD = '[[events]]\non = 2028-01-01\nkind = "build"\n'
BAD_FILES = {
    "[policy]\nincome_tx = 0.1": ["policy.income_tx", "Did you mean income_tax?"],
    "[polcy]": ["polcy", "Did you mean policy?"],
    "[city]\nincome_tax = 0.1": ["city.income_tax", "Did you mean policy.income_tax?"],
    "[city]\nyears = 3": ["city.years", "top of the file"],
    "[policy]\nincome_tax = 20": ["from 0 to 1", "write 0.2"],
    "[policy]\nincome_tax = nan": ["policy.income_tax", "nan is not allowed"],
    "[policy]\nincome_tax = true": ["a number from 0 to 1"],
    '[policy]\nbackup_order = "cleanst"': ['"cheapest", "cleanest"', "Did you mean cleanest?"],
    '[policy]\nsell_surplus = "maybe"': ["true or false"],
    '[city]\nresidents = "many"': ["city.residents", "a whole number from 0 to 10,000,000"],
    "[city]\nresidents = 10.5": ["a whole number"],
    "[city]\ntreasury_usd = -1": ["city.treasury_usd", "from 0 to"],
    "city = 3": ["city: 3 is not allowed", "a table"],
    "start = 2027-01-15": ["start", "first of a month"],
    "start = 2027-01-01T09:30:00": ["start", "a date"],
    "years = 1\nmonths = 1": ["not both"],
    "years = 0": ["years", "from 1 to 200"],
    "seed = = 1": ["line 1"],
    'seed = 1\ntitle = "open': ["line 2"],
    "format_version = 2": ["format 2", "upgrade"],
    'extends = "basline"': ["extends", "Did you mean baseline?"],
    "extends = 3": ["extends", "text"],
    'extends = "case.toml"': ["extend each other"],
    'grid.resolution = "weekly"': ["grid.resolution", '"daily"'],
    "params.energy.seasonal_demand = [1, 1]": ["a list of 12"],
    "params.energy.carbon_g_per_kwh.col = 1": ["Did you mean coal?"],
    "params.energy.residential_kwh = 1": ["Did you mean residential_kwh_per_unit_day?"],
    "params.population.parent_ages = [50, 20]": ["parent_ages", "must rise"],
    "rules.HomeTenure.outright_ages = [75, 35]": ["outright_ages", "must rise"],
    "params.population.household_size_weights = [0, 0, 0, 0, 0, 0]": ["cannot all be 0"],
    'params.region.neighbours = [{side = "east"}, {side = "east"}]': ["neighbours.1.side"],
    '[[buildings]]\nkind = "windfarm"': ["buildings.0.kind", "Did you mean wind_farm?"],
    "[[buildings]]\ncount = 1": ["buildings.0.kind", "is missing"],
    '[buildings]\nkind = "house"': ["buildings", "a list"],
    'buildings = [{kind = "house", size = [0, 1]}]': ["buildings.0.size.0", "from 1 to"],
    'buildings = [{kind = "shop", at = [5, 5]}, {kind = "shop", at = [7, 7]}]': ["overlaps"],
    '[[events]]\non = 2028-01-01\nkind = "oil"': ["events.0.kind", "Did you mean oil_crisis?"],
    "[[events]]\non = 2028-01-01": ["events.0.kind", "is missing"],
    '[[events]]\non = 2020-01-01\nkind = "recession"': ["events.0.on", "before the run starts"],
    BUILD + 'building = { kind = "house", hmes = 2 }': ["building.hmes", "Did you mean homes?"],
    'events = [{on = 2028-01-01, kind = "policy", set = {income_tax = 2}}]': ["events.0.set.inc"],
    'events = [{on = 2028-01-01, kind = "outage", plant = "coal", days = 1}]': ["coal_plant?"],
    'events = [{on = 2028-01-01, kind = "outage", plant = "coal_plant"}]': ["days or months"],
    "[energy]": ["Did you mean params.energy?"],
    "[params.policy]": ["a top-level policy"],
    "[events]": ["[[events]]"],
    'events = [{on = 2028-01-01, knid = "recession"}]': ["Is knid a misspelling"],
    'city.treasury_usd = "Autumn"': ['or "auto"'],
    'extends = ""': ["empty"],
    "params.energy.import_rate_brackets.first_share = 15": ["from 0 to 1"],
    'events = [{on = 2028-01-01, kind = "close_road", road = "A1-C1"}]': ["not a road", "bridge 2"],
    'rules = ["Grant"]': ["rules", "[rules.Grant]"],
    "[rules]\nGrant = false": ["rules.Grant", "enabled = false"],
    "[[rules.Grant]]": ["rules.Grant", "a table of its own"],
    '[rules."grant.py"]': ["rules.grant.py", "the name of a class alone"],
    f"[rules.{'G' * 101}]": ["up to 100 letters"],
    'code = "mine.py"': ["code", "agent_classes, city_class"],
    '[code]\nagent_classes = "Saver"': ["code.agent_classes", "a list"],
    '[code]\ncity_class = "mine.Town"': ["code.city_class", "--rules"],
    "events = [3]": ["events.0", "a table"],
}


@pytest.mark.parametrize("text", BAD_FILES)
def test_bad_input_names_the_file_the_key_and_the_fix(write, text):
    with pytest.raises(InputError) as refusal:
        load_scenario(write(text))
    for words in ("case.toml", *BAD_FILES[text]):
        assert words in str(refusal.value)


def test_a_fault_is_blamed_on_the_file_that_holds_it_and_counted_within_it(write):
    write(PARENT, "parent.toml")
    with pytest.raises(InputError, match=r"child\.toml: events\.0\.months"):
        load_scenario(
            write(CHILD.replace('"tech_boom"', '"tech_boom", months = 0'), "b/child.toml")
        )
    write(PARENT.replace("0.3", "3"), "parent.toml")
    with pytest.raises(InputError, match=r"parent\.toml: policy\.income_tax"):
        load_scenario(write(CHILD, "b/child.toml"))


@pytest.mark.parametrize(
    "key", ["policy.tax", "events.5.months", "seed.low", "extends", "events.x"]
)
def test_a_bad_override_is_named(key):
    with pytest.raises(InputError, match=f"overrides: {re.escape(key.split('.')[0])}"):
        load_scenario("oil_crisis", {key: 1})


def test_files_that_are_not_text_or_not_there(tmp_path):
    (tmp_path / "binary.toml").write_bytes(b"seed = 1\n\xff\xfe")
    for name, words in (("binary.toml", "line 2"), ("absent.toml", "neither"), ("", "a folder")):
        with pytest.raises(InputError, match=words):
            load_scenario(tmp_path / name)


def test_cautions():
    changes = {
        "policy.efficiency_programme": True,
        "buildings": [{"kind": "house", "output_kwh_day": 5}],
        "events": [
            {"on": date(2040, 1, 1), "kind": "policy", "set": {"efficiency_programme": False}}
        ],
    }
    late, undone, idle = cautions(setup_of(load_scenario("baseline", changes)))
    assert "after the run's last day" in late
    assert "cannot be undone" in undone
    assert "no effect on a house" in idle


def test_an_override_that_spoils_an_inherited_event_takes_the_blame():
    with pytest.raises(InputError, match=r"^overrides: events\.0\.on"):
        load_scenario("oil_crisis", {"events.0.on": date(2020, 1, 1)})


def test_a_scenario_as_people_type_it_is_the_clean_one(tmp_path):
    clean = """extends = "oil_crisis"
title = "Café"
start = 2027-02-01
years = 3
[city]
residents = 1500
migration = false
treasury_usd = "auto"
[policy]
income_tax = 0.25
backup_order = "cleanest"
[[events]]
on = 2028-04-25
kind = "outage"
plant = "wind_farm"
days = 3
[[events]]
on = 2028-04-25
kind = "build"
building = { kind = "transmission_tower", faces = "west" }
[[events]]
on = 2028-04-25
kind = "close_road"
road = "A1-B1"
"""
    typed = clean
    for exact, loose in {
        '"oil_crisis"': '"Oil_Crisis "',
        "2027-02-01": '"2027-02-01"',
        "1500": '"1 500"',
        "false": '"No"',
        '"auto"': '"Auto"',
        "0.25": '"0,25"',
        "cleanest": " Cleanest",
        "2028-04-25": '"25/04/2028"',
        "outage": "OUTAGE",
        "wind_farm": "Wind farm",
        "transmission_tower": "Transmission Tower",
        "west": "West",
        "A1-B1": "b1 - a1",
    }.items():
        typed = typed.replace(exact, loose)
    (tmp_path / "clean.toml").write_text(clean, encoding="utf-8")
    expected = load_scenario(tmp_path / "clean.toml").to_toml()
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        (tmp_path / "mon scénario.toml").write_text(typed, encoding=encoding, newline="\r\n")
        assert load_scenario(tmp_path / "mon scénario.toml").to_toml() == expected


@pytest.mark.parametrize(
    ("key", "value", "fix"),
    [
        ("start", "03/01/2030", "Write 2030-01-03 or 2030-03-01"),
        ("city.residents", "1.234", "Write 1234"),
        ("policy.income_tax", "20", "write 0.2 for 20%"),
    ],
)
def test_an_ambiguous_value_is_refused_with_its_fix(key, value, fix):
    with pytest.raises(InputError, match=f"{key}: .*{fix}"):
        load_scenario("baseline", {key: value})


def test_two_seeds_for_one_day_are_refused():
    twice = [{"on": "2028-01-01", "seed": seed} for seed in (3, 2)]
    with pytest.raises(InputError, match="reseed: two entries have the same date"):
        load_scenario("baseline", {"reseed": twice})


def test_a_change_reaches_neither_its_source_nor_the_defaults():
    first = load_scenario("us_town")
    before = first.to_toml()
    changes = {
        "tariffs.homes": {"usd_per_kwh": 0.3},
        "climate.like": "cold",
        "grid.weather": "seeded",
        "profile.home_types": {"detached": 1},
        "params.energy.carbon_g_per_kwh.coal": 800,
        "params.region.neighbours.0.price_multiplier": 2,
        "rules.EndUses.fuel_usd_per_kwh.gas": 0.09,
    }
    assert first.replace(changes).to_toml() != before
    assert first.to_toml() == load_scenario("us_town").to_toml() == before
