"""Boards, saves and moves files."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from city_sim import InputError
from city_sim.planning import Resource, load_board, load_game, new_game, play_bot, save_game
from city_sim.planning.boards.finding import built_in_boards, parse_board
from city_sim.planning.saves import play_moves_text
from tests.dispatch.reference import reference, reference_year
from tests.planning.boards import PASS, card, finish, flat_game

STANDARD = built_in_boards()["standard"].read_text("utf-8")
ORIGINAL = """
current_stage: 2
available_budget_tokens: 4
available_shaping_tokens: 1
available_build_tokens: [6, 010]
stages: [2030, 2040]
resource_blocks:
  block_1: {name: OLD ATOMS, start_capacity: 9, build_cost: 9, backlash_risk: " Moderate",
            EDG_data_name: nuclear, new_resource: false}
  block_2: {name: SUN, start_capacity: 3, build_cost: "12", backlash_risk: none,
            EDG_data_name: solar_pv, new_resource: true, social_backlash: true}
uncertainty_parameters: {Demand_Variance: 0.1, Outage_Probability: 0.4, Outage_Rate: 0.3,
                         Disaster_Probability: [0.2, 0.9]}
experience_rate: 0.05
backlash_rates: {none: 0, low: 0.01, moderate: 0.02, high: 0.03}
scoring_parameters: {Max_Points: 2, Clean_Stage_1: [30, 20], Clean_Stage_2: [50, 40],
                     Reliability: [99, 90]}
shaping_tokens: {resilience: false, social_license: true}
reliability_scores: {1: 2, 2: 0}
clean_scores: {1: 1, 2: 0}
"""


def test_a_board_in_the_originals_format_brings_its_rules_and_its_place_in_the_game():
    game = new_game(parse_board(ORIGINAL, "ours.yml"))
    rules, hidden, now = game.board.rules, game.board.hidden, game.position
    assert (now.stage, now.build, now.budget, now.actions, game.score) == (
        1,
        10,
        4,
        ("benefits",),
        3,
    )
    assert (card(game, "nuclear")["gw_per_token"], card(game, "nuclear")["backlash"]) == (
        5,
        "medium",
    )
    assert "blocked" in card(game, "solar_pv")["closed"]
    assert (rules.whole_gw_per_token, rules.build_sold_per_budget) == (True, 3)
    assert (rules.final_backlash_points, rules.clean_penalty_usd_per_mwh) == (2, 0)
    assert (hidden.disaster_starts, hidden.learning_rate) == ((23, 39), 0.05)
    assert (hidden.demand_deviation, hidden.outage_chance, hidden.outage_share) == (0.1, 0.4, 0.3)
    assert (hidden.disaster_chance, hidden.backlash_chance.medium) == ((0.2, 0.9), 0.02)


def saved_by_the_original(stage, nuclear_per_token):
    """As its program writes a game in which the one Shaping token has been spent."""
    text = ORIGINAL.replace("current_stage: 2", f"current_stage: {stage}")
    text = text.replace("9, build_cost: 9", f"12, build_cost: {nuclear_per_token}")
    text = text.replace("[6, 010]", "[6, 6, 6]").replace("[2030, 2040]", "[2030, 2040, 2050]")
    text = text.replace("0.9]", "0.9, 0.9]").replace(
        "Reliability:", "Clean_Stage_3: [70, 60], Reliability:"
    )
    text = text.replace("moderate: 0.02", "moderate: 0")
    return parse_board(f"{text}current_stage_shaping_tokens: 0", "save.yml")


def test_the_originals_own_save_gets_no_token_back_and_is_not_halved_again():
    game = new_game(saved_by_the_original(2, 6)).play("maintain nuclear 2")
    assert (game.position.shaping, game.portfolio["nuclear"]) == (0, 12)
    assert card(game.play(*PASS), "nuclear")["gw_per_token"] == 12
    assert card(new_game(saved_by_the_original(3, 12)), "nuclear")["gw_per_token"] == 12
    with pytest.raises(InputError, match=r"finished game.* 3 points, and it ended with 4 Budget"):
        saved_by_the_original(4, 12)


@pytest.mark.parametrize("name", ["US", "CA", "WY"])
def test_the_originals_boards_play_to_the_end_on_its_data(name):
    years = [reference_year(year) for year in range(2030, 2051, 5)]
    game = new_game(reference(f"boards/{name}_setup.yml"), 3, years)
    assert card(game, "nuclear")["existing"] == (name != "WY")
    assert card(game, "natural_gas")["title"] == ("COAL" if name == "WY" else "NATURAL GAS")
    assert bool(card(game, "offshore_wind")["closed"]) == (name == "WY")
    assert card(game, "onshore_wind")["gw"] == (10 if name == "CA" else 0)
    view = play_bot(game, "random").view()
    assert (view["phase"], len(view["stages"]), view["perfect_score"]) == ("over", 5, 80)


@pytest.mark.parametrize("name", built_in_boards())
def test_built_in_boards_have_none_of_the_originals_extras(name):
    game = finish(new_game(name.upper()))
    assert (game.score, game.view()["perfect_score"]) == (15, 65)


def test_a_board_may_bring_resources_of_its_own():
    extra = """
        [[resources]]
        name = "Iron air"
        gw_per_token = 2
        technology = { storage_hours = 100, charge_efficiency = 0.5 }
        [[resources]]
        name = "floating_wind"
        like = "offshore_wind"
        gw_per_token = 3
        technology = { cost_usd_per_mwh = 4 }
    """
    year = new_game(parse_board(STANDARD + extra, "mine.toml")).years[0]
    iron_air = Resource("iron_air", storage_hours=100, charge_efficiency=0.5)
    assert year.resources[-2:] == (iron_air, Resource("floating_wind", 4))
    assert year.available("floating_wind").mean() == pytest.approx(0.51, abs=0.01)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "build_tokens = 11",
            "bild_tokens = 11",
            r"stages \(entry 4\).bild_tokens: unknown key. Did you mean b",
        ),
        ("outage_chance = 0.66", "outage_chance = 66", "write 0.05 for 5%"),
        ("peak_gw = 100", "peak_gw = nan", r"stages \(entry 1\).peak_gw"),
        ("peak_gw = 100", 'peak_gw = "1.500"', "could mean 1500"),
        ("budget_tokens = 5", "budget_tokens = true", "should be a number"),
        ("[60, 58, 56, 53, 50]", "[50, 60]", "from the highest down"),
        ("[60, 58, 56, 53, 50]", "[0.6, 0.5]", "write 60 for 60%"),
        ("0.60, 0.75]", "0.60]", "fewer disaster chances"),
        ('name = "nuclear"', 'name = "battery"', "same name"),
        ('name = "nuclear"', 'name = "nuclaer"', "Did you mean nuclear"),
        ('"Nuclear"', r'"\u001b[2J"', "control character"),
        ("per_mwh = 200", "per_mwh = 10_000", "below the cost of lost load"),
        ("format_version = 1", "format_version = 2", "Upgrade"),
        ("budget_tokens = 5", "budget_tokens = five", r"line \d+"),
    ],
)
def test_a_faulty_board_is_refused(old, new, words):
    with pytest.raises(InputError, match=words):
        new_game(parse_board(STANDARD.replace(old, new), "mine.toml"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ORIGINAL.replace("block_2", "block_1"), "line 10: the key 'block_1' is given twice"),
        (ORIGINAL.replace("Clean_Stage_2", "Clean_Stage_3"), "Clean_Stage_2 is missing"),
        (ORIGINAL.replace("experience_rate", "\texperience_rate"), "line 14"),
        (ORIGINAL.replace("Max_Points: 2", "Max_Points: 3"), "that many thresholds"),
        (
            "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "aliases",
        ),
        (ORIGINAL.replace("risk: none", "risk: grave"), r"block_2\.backlash_risk: 'grave'"),
        (ORIGINAL.replace("low: 0.01", "lo: 0.01"), r"backlash_rates\.lo: 'lo'"),
        (ORIGINAL.replace("rate: 0.05", "rate: 0.9"), "experience_rate: 0.9"),
        ("[" * 5_000, "levels"),
        ("", "table of keys"),
    ],
    ids=range(10),
)
def test_faulty_yaml_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        parse_board(text, "theirs.YAML")


@settings(max_examples=150)
@given(
    st.booleans(), st.floats(0, 1), st.integers(0, 9), st.text("09-.e:,[]{}\"'&*!#\n x", max_size=4)
)
def test_a_damaged_board_gives_a_board_or_a_clear_error(is_yaml, place, cut, typed):
    text, name = (ORIGINAL, "b.yml") if is_yaml else (STANDARD, "b.toml")
    at = int(place * len(text))
    refusal = None
    try:
        parse_board(text[:at] + typed + text[at + cut :], name)
    except InputError as error:
        refusal = str(error)
    assert refusal is None or refusal.startswith(name)


def test_an_unknown_board_names_the_built_in_ones():
    with pytest.raises(InputError, match="Did you mean standard"):
        load_board("standrad")


def test_a_save_needs_no_other_file_and_holds_no_score(tmp_path):
    game = new_game("hard", 2**62).play("maintain natural_gas 3", *PASS, "build battery")
    save_game(game, tmp_path / "a.json")
    assert load_game(tmp_path / "a.json") == game
    saved = json.loads((tmp_path / "a.json").read_text())
    assert set(saved) == {"format_version", "seed", "moves", "board"}
    saved["moves"].insert(1, "build battery 8")
    (tmp_path / "a.json").write_text(json.dumps(saved), "utf-16")
    with pytest.raises(InputError, match="move 2, stage 1: You have 7 Build tokens"):
        load_game(tmp_path / "a.json")


def test_a_save_on_outside_data_wants_that_data_and_no_other(tmp_path):
    game = flat_game().play("maintain nuclear", *PASS)
    save_game(game, tmp_path / "a.json")
    assert load_game(tmp_path / "a.json", game.years).results == game.results
    for data, words in ((None, "outside data"), (flat_game(load_gw=49).years, "other hourly data")):
        with pytest.raises(InputError, match=words):
            load_game(tmp_path / "a.json", data)


def test_a_moves_file():
    text = '# Stage 1\n\n"build battery 2",,\ncommit; simulate  # on we go\n'
    assert play_moves_text(flat_game(), text, "m.txt").moves == ("build battery 2", *PASS)
    with pytest.raises(InputError, match="holds no moves"):
        play_moves_text(flat_game(), "# to do", "m.txt")
    with pytest.raises(InputError, match=r"m\.txt: line 5, stage 2: You have 10"):
        play_moves_text(flat_game(), text + "build battery 11", "m.txt")


def on_one_file(folder, header, row, resources):
    (folder / "2030.csv").write_text(f"{header}\n" + f"{row}\n" * 8_760)
    stage = "{ year = 2030, build_tokens = 1, peak_gw = 1, clean_pct = [50] }"
    text = f"stages = [{stage}]\nresources = [{{ gw_per_token = 1, {resources} }}]"
    return new_game(parse_board(text, "mine.toml"), data=folder)


@pytest.mark.parametrize(
    ("name", "runs"),
    [
        ("tide", "technology = { cost_usd_per_mwh = 1 }"),
        ("demand_response", "technology = { cost_usd_per_mwh = 1 }"),
        ("wind", 'like = "natural_gas"'),
    ],
)
def test_a_resource_of_the_boards_own_follows_its_column(tmp_path, name, runs):
    game = on_one_file(tmp_path, f"load_gw,{name} (%)", "1,30", f'name = "{name}", {runs}')
    assert game.trial({name: 1}).dispatch.reliability_pct == pytest.approx(30)


def test_the_sun_does_not_shine_all_night_for_want_of_a_column(tmp_path):
    dearer = 'name = "solar_pv", technology = { cost_usd_per_mwh = 1 }'
    with pytest.raises(InputError, match="Add a column named solar_pv"):
        on_one_file(tmp_path, "load_gw,sunshine", "1,0.3", dearer)


def test_numbers_in_quotes_are_read_as_in_other_files():
    text = STANDARD
    for old, new in {
        "outage_chance = 0.66": 'outage_chance = "66 %"',
        "outage_share = 0.5": 'outage_share = "0,5"',
        "budget_tokens = 5": 'budget_tokens = " 5 "',
        "[60, 58, 56,": '[60, "58%", "56,0",',
    }.items():
        assert old in text
        text = text.replace(old, new)
    assert parse_board(text, "mine.toml") == load_board("standard")


def test_moves_in_a_spreadsheets_columns():
    text = '"build","battery","2"\nbuild,solar_pv,1\nmaintain\tgas\t3\ncommit,,'
    moves = ("build battery 2", "build solar_pv 1", "maintain natural_gas 3", "commit")
    assert play_moves_text(flat_game(), text, "m.csv").moves == moves
    with pytest.raises(InputError, match="whole numbers from 1, not 1,5"):
        play_moves_text(flat_game(), "build battery 1,5", "m.csv")
    with pytest.raises(InputError, match="onshore_wind or offshore_wind"):
        play_moves_text(flat_game(), "build wind", "m.csv")
