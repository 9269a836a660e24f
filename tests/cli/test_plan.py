import io
import json
import shlex
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from city_sim import load_scenario, planning
from city_sim.cli.app import main
from city_sim.cli.plan.portfolio import parse_portfolio
from city_sim.cli.plan.terminal import Terminal
from city_sim.planning import load_game, new_game, save_game
from city_sim.planning.boards.finding import built_in_boards
from city_sim.planning.saves import save_text
from tests.dispatch.reference import reference
from tests.planning.web.driving import serving

ONE_STAGE = """
[[stages]]
year = 2030
build_tokens = 4
peak_gw = 50
clean_pct = [60]
[[resources]]
name = "natural_gas"
label = "[red]$gas^$"
existing = true
start_gw = 80
gw_per_token = 20
"""


@pytest.fixture
def plan(monkeypatch, capsys, tmp_path):
    """Runs a command in a folder that holds a small board; gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    Path("small.toml").write_text(ONE_STAGE)

    def call(command, typed=""):
        monkeypatch.setattr(sys, "argv", ["city-sim", "plan", *shlex.split(command)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


def steady_csv(path, mw=1_000):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("load_mw\n" + f"{mw}\n" * 8_760)


def test_dispatch_on_the_originals_data(plan):
    case = json.loads(reference("dispatch-cases.json").read_text())[1]
    Path("year").symlink_to(reference(f"years/{case['year']}"))
    gw = ",".join(f"{name}={size}" for name, size in case["gw"].items())
    printed = json.loads(plan(f"dispatch --data year --gw {gw} --json")[1])
    expected = {name: case[name] for name in case.keys() - {"id", "year", "gw"}}
    assert {name: printed[name] for name in expected} == pytest.approx(expected, rel=1e-6)


def test_dispatch_writes_its_hours_and_a_chart(plan):
    steady_csv("year.csv")
    options = "--gw Natural_Gas=0.99GW --csv out/hours.csv --plot out/year.svg"
    status, out, _ = plan(f"dispatch --data year.csv --board small.toml {options}")
    assert status == 0
    assert out.split("\n")[0].split() == ["Reliability", "99.00%", "3", "points"]
    assert pl.read_csv("out/hours.csv")["unserved_mw"].sum() == pytest.approx(87_600)
    assert "worst week" in Path("out/year.svg").read_text()


def test_a_game_from_a_moves_file_on_outside_data(plan):
    steady_csv("data/2030.csv", 30_000)
    Path("moves.txt").write_text("maintain natural_gas 4\r\ncommit\r\nsimulate", "utf-16")
    status, out, _ = plan("play small.toml --data data --moves moves.txt --save a.json --json")
    printed = json.loads(out)
    assert (status, printed["score"], printed["stages"][0]["reliability_points"]) == (0, 20, 5)
    assert plan("debrief a.json")[0] == 2
    found = json.loads(plan("debrief a.json --data data --seeds 2 --plot a.png --json")[1])
    assert (found["strategy"], Path("a.png").exists()) == (20, True)


def test_a_bot_plays_and_the_advisor_explains(plan):
    status, out, _ = plan("play small.toml --bot Advisor --seed 4")
    assert status == 0
    assert all(words in out for words in ("on [red]$gas^$", "Final score: 20 of 21, on seed 4"))


def test_the_keyboard_warns_confirms_and_saves_every_move(plan):
    typed = "maintain nat 3\nbuild moon\ncommit\nno\nmaintain nat\nundo\ntest nat=1\nchart\nhelp\n"
    status, out, _ = plan("play small.toml --seed 123456", typed)
    assert status == 0
    assert "20 GW of [red]$gas^$ will retire for good" in out
    assert "123456" not in out
    assert Path("games/small-1.png").exists()
    assert load_game("games/small-1.json").moves == ("maintain natural_gas 3",)
    typed = "maintain nat; commit\nshape benefits\n\nshape resilience\ny\nsimulate\n"
    printed = json.loads(plan("resume games/small-1.json --json", typed)[1])
    assert (printed["phase"], printed["stages"][0]["actions"]) == ("over", ["resilience"])
    assert load_game("games/small-1.json").score == printed["score"]
    plan("play small.toml", "quit\n")
    assert load_game("games/small-1.json").is_over
    assert load_game("games/small-2.json").moves == ()


def test_risk(plan):
    printed = json.loads(plan("risk small.toml --gw natural_gas=200 --draws 5 --json")[1])
    assert (printed["total"], printed["expected_points"]) == ({"5": 1}, 5)


def test_marking_goes_past_a_bad_file_and_keeps_names_as_text(plan):
    moves = ("maintain natural_gas 4", "commit", "simulate")
    save_game(new_game("small.toml", 1).play(*moves), "class/=good.json")
    save_game(new_game("small.toml", 1), "class/slow/game.json")
    save_game(new_game("small.toml", 2).play(*moves), "class/other seed.json")
    good = Path("class/=good.json").read_text()
    Path("class/cut.json").write_text(good[:200])
    Path("class/rich.json").write_text(good.replace('"budget_tokens": 5', '"budget_tokens": 9'))
    status, out, _ = plan("score class --board small.toml --seed 1 --csv marks.csv --json")
    games = {each["file"]: each for each in json.loads(out)["games"]}
    assert (status, games["=good.json"]["score"]) == (0, 20)
    assert games[str(Path("slow/game.json"))]["finished"] is False
    faults = {
        "cut.json": "not a saved game",
        "rich.json": "another board",
        "other seed.json": "seed 2",
    }
    assert all(words in games[name]["problem"] for name, words in faults.items())
    assert pl.read_csv("marks.csv")["file"][0] == "'=good.json"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("dispatch --gw solar_pv=1,5", "'5' is not NAME=GW"),
        ("dispatch --gw solar_pv=nan", "not a number"),
        ("dispatch --gw solar_pv=-1", "must be from 0"),
        ("dispatch --gw battery=1,battery=2", "given twice"),
        ("dispatch --gw battery=1 --stage 6", "from 1 to 5"),
        ("dispatch --gw battery=1 --data nowhere", "cannot be read"),
        ("dispatch --gw battery=1 --plot a.txt", "ends in .png"),
        ("play small.toml --bot smart", "The bots: random"),
        ("play small.toml --bot random --data .", "no data for 2030"),
        ("play small.toml --bot random --seed -1", "A seed is"),
        ("play small.toml --bot random --moves small.toml", "not both"),
        ("play small.toml --moves small.toml", "line 2, stage 1"),
        ("play small.toml --save small.toml/a.json", "cannot be written"),
        ("resume small.toml", "not a saved game"),
        ("score .", "no saved game"),
        ("score . --csv small.toml", "ends in .csv"),
        ("dispatch --gw battery=1 --csv small.toml", "ends in .csv"),
    ],
)
def test_bad_input_is_named(plan, command, words):
    status, out, err = plan(command)
    assert (status, out) == (2, "")
    assert words in err


def test_a_save_is_never_written_over_by_a_new_game(plan):
    Path("mine.json").write_text("kept")
    assert plan("play small.toml --bot random --save mine.json")[0] == 2
    assert Path("mine.json").read_text() == "kept"


def test_boards_are_listed_and_help_is_light(plan):
    assert set(built_in_boards()) <= set(plan("boards")[1].split("\n"))
    script = "import sys, city_sim.cli.plan.commands; "
    script += "print({'numba', 'mesa', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_table_is_never_written_over_the_data(plan):
    steady_csv("data/2030.csv")
    kept = Path("data/2030.csv").read_text()
    for command in ("dispatch --gw battery=1", "score ."):
        status, _, err = plan(f"{command} --data data --csv data/2030.csv")
        assert (status, "write over" in err) == (2, True)
    assert Path("data/2030.csv").read_text() == kept


def test_a_bot_or_a_copy_leaves_the_players_save_as_it_was(plan):
    save_game(new_game("small.toml").play("maintain gas"), "mine.json")
    kept = Path("mine.json").read_text()
    assert "Final score" in plan("resume mine.json --bot random")[1]
    out = plan("resume mine.json --save 'what if.json'", "maintain gas 2\n")[1]
    assert 'plan resume "what if.json"' in out
    assert load_game("what if.json").position.tokens == (3,)
    assert Path("mine.json").read_text() == kept


def test_a_second_terminal_does_not_write_over_the_first(plan):
    game, path = new_game("small.toml"), Path("mine.json")
    save_game(game, path)
    forgotten = Terminal(game, path)
    plan("resume mine.json", "maintain gas 4; commit\n")
    sys.stdin.write("maintain gas\n")
    sys.stdin.seek(len("maintain gas 4; commit\n"))
    assert forgotten.run().moves == ()
    assert load_game(path).moves == ("maintain natural_gas 4", "commit")


def test_tokens_that_would_do_nothing_are_warned_of(plan):
    out = plan("play small.toml", "buy build; build gas 6; commit\nn\n")[1]  # 80 GW needs 4
    assert "2 tokens on it will do nothing" in " ".join(out.split())
    assert load_game("games/small-1.json").position.phase == "resources"


def test_stopping_a_hint_does_not_leave_the_game(plan, monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(planning, "advise", interrupted)
    plan("play small.toml", "hint; maintain gas 1\nmaintain gas 2\n")
    assert load_game("games/small-1.json").moves == ("maintain natural_gas 2",)


def test_a_portfolio_with_units_and_spaces():
    assert parse_portfolio(["a=5GW b = 4 gw c=1"], str) == {"a": 5, "b": 4, "c": 1}


def test_marking_sees_a_town_added_to_a_save_and_names_each_faulty_file(plan):
    save_game(new_game("small.toml"), "class/.checkpoints/good.json")
    save_game(new_game("small.toml"), "class/good.json")
    good = Path("class/good.json").read_text()
    # A town's small load on an unscaled board would make any portfolio reliable.
    Path("class/town.json").write_text(json.dumps(json.loads(good) | {"city": {}}))
    games = json.loads(plan("score class --board small.toml --json")[1])["games"]
    assert [each["file"] for each in games] == ["good.json", "town.json"]
    assert "on a city" in games[1]["problem"]
    Path("class/town.json").write_text(good.replace('"natural_gas"', '"coal"'))
    Path("class/rich.json").write_text(good.replace('"budget_tokens": 5', '"budget_tokens": 9'))
    _, out, err = plan("score class")
    assert "Not marked: town.json: The board needs hourly data for coal" in out
    assert "different boards" in err


def test_a_debrief_owns_up_to_a_retirement_that_it_repeats(plan):
    stage = "[[stages]]\nyear = 2035\nbuild_tokens = 4\npeak_gw = 50\nclean_pct = [60]\n"
    Path("two.toml").write_text(f"{ONE_STAGE}{stage}[hidden]\nbacklash_chance = {{ none = 1 }}")
    save_game(new_game("two.toml").play("maintain gas", *["commit", "simulate"] * 2), "a.json")
    assert "forced [red]$gas^$ to retire" in plan("debrief a.json --seeds 1")[1]


def test_a_bookmark_is_named_as_one(plan):
    Path("mine.json").write_text('{"kind": "bookmark", "game": "game-01-ab", "moves": []}')
    for command in ("resume", "debrief", "score"):
        status, *said = plan(f"{command} mine.json")
        assert (status, "is a bookmark from the browser" in "".join(said)) == (2, True)


def test_a_shaping_token_is_priced_and_can_be_returned_at_the_keyboard(plan):
    out = plan("play small.toml", "maintain gas 4; commit\nbuy shaping\ny\nundo\n")[1]
    assert "This costs 1 Budget token (3 points)" in out
    assert "can do nothing: it acts only on later stages" in out
    assert load_game("games/small-1.json").position.budget == 5


def test_a_town_that_replays_differently_is_owned_up_to_by_every_command(plan):
    town = load_scenario("baseline", {"city.residents": 120})
    game = planning.new_city_game(town, "small.toml").play("maintain gas 4", "commit", "simulate")
    save = json.loads(save_text(game))
    save["record"]["stages"][0]["reliability_points"] -= 2
    Path("a.json").write_text(json.dumps(save))
    for command in ("resume a.json", "debrief a.json --seeds 1", "score a.json"):
        status, *said = plan(command)
        assert status == 0
        assert "Stage 1 replays with points 5 (saved: 3)" in " ".join("".join(said).split())
    (mark,) = json.loads(plan("score a.json --json")[1])["games"]
    assert (mark["score"], mark["replayed_score"]) == (18, 20)


def test_a_village_is_sized_in_kilowatts_and_can_be_tested_in_them(plan):
    village = ONE_STAGE.replace("= 50", "= 0.00005").replace("= 80", "= 0.00008")
    Path("village.toml").write_text(village.replace("= 20\n", "= 0.00002\n"))
    out = plan("play village.toml", "build gas 3; test gas=0.5kW; test gas=2; commit\nn\n")[1]
    said = " ".join(out.split())
    assert "peak 50 kW" in said
    assert "kW/token" in said
    assert "$gas^$: 60 kW." in said
    assert "20 kW of [red]$gas^$ will retire" in said
    assert "$gas^$ 0.5 kW. A size is in GW unless" in said
    assert "$gas^$ 2,000,000 kW." in said
    advised = plan("play village.toml --bot advisor")[1]
    assert "kW in all" in " ".join(advised.split())
    assert "e-0" not in out + advised
    assert parse_portfolio(["a=5MW b = 4 kw c=1"], str) == {"a": 0.005, "b": 0.000004, "c": 1}


def test_a_debrief_calls_luck_by_its_name(plan):
    plan("play small.toml --bot random --save done.json")
    assert "\nLuck: " in plan("debrief done.json --seeds 2")[1]


def test_marking_a_class_names_its_teams_and_leaves_out_a_game_that_was_put_back(plan):
    with serving(Path("class"), 2, board="small.toml") as lesson:
        first, second = lesson.room.roster.seats
        lesson.host("set_aside", team=second.id)
        lesson.team(0).play("maintain natural_gas 4", "commit", "simulate")
        lesson.host("put_back", team=first.id, to="1-start")
    for folder in ("class", "class/saves"):
        games = json.loads(plan(f"score {folder} --json")[1])["games"]
        found = [(each["number"], each["score"], each["set_aside"]) for each in games]
        assert found == [(1, 0, False), (2, 0, True)]
    assert "Team 2, set aside, unfinished" in plan("score class")[1]
    assert json.loads(plan("score class/replaced --json")[1])["games"][0]["finished"]
    Path("class/roster.json").write_text("{")
    assert len(json.loads(plan("score class --json")[1])["games"]) == 2


def test_data_that_a_save_does_not_use_is_pointed_out(plan, caplog):
    save_game(new_game("small.toml"), "mine.json")
    steady_csv("data/2030.csv")
    assert plan("resume mine.json --data data")[0] == 0
    assert "the data is not used" in caplog.text


def test_words_after_undo_are_refused_and_not_ignored(plan):
    out = plan("play small.toml --save mine.json", "maintain gas; maintain gas\nundo 2\n")[1]
    assert "Type `undo` with nothing after it." in out
    assert load_game("mine.json").position.tokens == (2,)
