import csv

import pytest

from city_sim.core.errors import InputError
from city_sim.planning import load_game, new_game
from city_sim.planning.saves import save_text
from tests.planning.web.driving import SEED, serving, words

GOOD = ("maintain natural_gas 3", "build solar_pv 2", "commit", "simulate")
POOR = ("commit", "simulate")


def test_teams_meet_the_same_luck_and_are_ranked(tmp_path, small_board):
    with serving(tmp_path / "class", 3, board=small_board) as lesson:
        lesson.host("pace", open_stages="1")
        for index, moves in enumerate((POOR, GOOD, GOOD)):
            lesson.team(index).play(*moves)
        shown = words(lesson.client.get(f"/watch/{lesson.room.roster.lesson.watch_key}"))
    poor, good, _ = map(load_game, sorted((tmp_path / "class/saves").iterdir()))
    assert poor.results[0].demand_shock == good.results[0].demand_shock
    assert poor.seed > 10**9  # too many to try
    assert (
        f"1 Team 2 Finished {good.score} 1 Team 3 Finished {good.score} "
        f"3 Team 1 Finished {poor.score}"
    ) in shown


def test_no_secret_reaches_even_a_finished_team_until_the_class_ends(lesson, small_board):
    roster, team = lesson.room.roster, lesson.team(0)
    secrets = [str(SEED), "0.612345", "outage_chance", roster.host_key, roster.seats[1].key]
    lesson.host("pace", open_stages="1")
    seen = []
    for move in GOOD:
        seen += [team.send(move="nonsense"), team.play(move)]
        seen += map(team.get, ("", "/save", "/simulator", "/leaderboard", "/stage/1"))
    seen += map(lesson.client.get, ("/", f"/watch/{roster.lesson.watch_key}"))
    assert [secret for secret in secrets for answer in seen if secret in answer.text] == []
    assert lesson.host("end").status_code == 400
    lesson.host("end", confirmed="on")
    assert team.get("/save").text == save_text(new_game(small_board, SEED).play(*GOOD))
    assert str(SEED) in team.get().text
    assert "The class has ended" in words(lesson.team(1).send(move="buy build"))
    assert lesson.team(1).moves() == ()


def test_a_team_cannot_rewind_or_start_again(lesson):
    team = lesson.team(0)
    lesson.host("pace", open_stages="1")
    opening, saved = team.turn(), team.get("/save").content
    team.play("commit")
    assert team.send(tool="undo").status_code == 400
    team.play("simulate")
    assert team.send(move="buy build", turn=opening).status_code == 409
    assert lesson.upload(saved).status_code == 400
    assert lesson.host("new", board="standard").status_code == 400
    assert lesson.client.get(team.link.replace("play", "host")).status_code == 404
    assert team.moves() == POOR
    assert len(lesson.room.roster.seats) == 3


def test_no_team_sees_a_stage_s_luck_until_all_have_built(lesson):
    for index in range(3):
        assert "Demand was" not in words(lesson.team(0).send(move="simulate"))
        lesson.team(index).play("commit")
    for index in range(3):
        assert "Demand was" in words(lesson.team(index).play("simulate"))


def test_the_lecturer_sets_the_pace_and_allows_hints(lesson):
    team = lesson.team(0)
    assert "turned hints off" in words(team.send(tool="hint"))
    assert lesson.host("pace", open_stages="2").status_code == 400
    lesson.host("pace", open_stages="0", hints="on")
    assert "Ask for a hint" in words(team.play("commit"))
    assert team.send(move="simulate").status_code == 400
    lesson.host("pace", open_stages="1")
    assert "you earned" in words(team.play("simulate"))


def test_names_stay_text(lesson):
    def rename(index, name):
        return lesson.client.post(f"{lesson.team(index).link}/name", data={"name": name})

    name = "=1+1 <img src=x> {{7*7}} Zoë"
    for answer in (
        rename(0, name),
        lesson.team(1).get("/leaderboard"),
        lesson.client.get(lesson.home),
    ):
        assert name in words(answer)
        assert "<img src=x" not in answer.text
        assert "<script>alert" not in answer.text
    sheet = lesson.client.get(f"{lesson.home}/teams.csv").content.decode("utf-8-sig")
    assert next(csv.DictReader(sheet.splitlines()))["team"] == f"'{name}"
    for bad, cause in [(name.upper(), "taken"), (" ", "1 to 60"), ("a\x1b[2J", "control")]:
        assert cause in words(rename(1, bad))


def test_a_replaced_link_stops_working_and_the_game_goes_on(lesson):
    old = lesson.team(0)
    old.play("commit")
    lesson.host("relink", team=lesson.room.roster.seats[0].id)
    assert old.get().status_code == 404
    assert lesson.team(0).moves() == ("commit",)


def test_a_class_resumes_with_its_links_and_can_grow(tmp_path, small_board):
    folder = tmp_path / "class"
    with serving(folder, 2, board=small_board) as lesson:
        lesson.team(1).play("commit")
        before = lesson.room.roster
    with serving(folder) as lesson:
        assert lesson.room.roster == before
        assert lesson.team(1).moves() == ("commit",)
    with serving(folder, 3, board=small_board) as lesson:
        assert lesson.room.roster.seats[:2] == before.seats
    assert len({load_game(path).seed for path in (folder / "saves").iterdir()}) == 1
    for options in ({"teams": 2}, {"board": "hard"}, {"seed": 1}, {"data": tmp_path}):
        with pytest.raises(InputError, match="name a new folder"), serving(folder, **options):
            pass
