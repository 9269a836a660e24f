"""What a lecturer can put right."""

import csv
import io

import segno

from city_sim.planning import load_game, new_game
from tests.planning.web.driving import BUILDING, SEED, serving, words

GOOD = ("maintain natural_gas 3", "build solar_pv 2", "commit", "simulate")
POOR = ("commit", "simulate")


def sheet(lesson, name):
    text = lesson.client.get(f"{lesson.home}/{name}.csv").content.decode("utf-8-sig")
    return list(csv.DictReader(text.splitlines()))


def repair(lesson, action, index, **fields):
    return lesson.host(action, team=lesson.room.roster.seats[index].id, **fields)


def rename(lesson, index, name):
    return lesson.client.post(f"{lesson.team(index).link}/name", data={"name": name})


def test_a_team_spoilt_through_a_leaked_link_plays_again_and_loses_nothing(lesson, small_board):
    lesson.host("pace", open_stages="1")
    leaked = lesson.team(0)
    opening = leaked.turn()
    leaked.play(*POOR)
    repair(lesson, "relink", 0)
    assert "takes back 2 moves" in words(repair(lesson, "put_back", 0, to="1-start", ask="yes"))
    assert lesson.team(0).moves() == POOR
    repair(lesson, "put_back", 0, to="1-start", revision="0")
    team = lesson.team(0)
    assert "The lecturer changed this game" in words(team.get())
    assert team.send(move="commit", confirmed="yes", turn=opening).status_code == 409
    team.play(*GOOD)
    resent = repair(lesson, "put_back", 0, to="1-start", revision="0")
    assert (resent.status_code, team.moves()) == (400, GOOD)
    marks = sheet(lesson, "marks")[0]
    assert int(marks["score"]) == new_game(small_board, SEED).play(*GOOD).score
    assert marks["record"] == (
        "Replaced the link of team 1. Put team 1 back to the start of stage 1. "
        "Its score went from 15 to 0."
    )


def test_any_phase_reopens_and_a_slip_in_that_is_restored_even_after_a_restart(tmp_path):
    moves = (*BUILDING, "commit", "shape benefits", "simulate", "build battery 2", "commit")
    with serving(tmp_path, 1, seed=SEED) as lesson:
        lesson.team(0).play(*moves)
        for to, kept in [("2-resources", 7), ("2-start", 6), ("1-shaping", 4), ("1-resources", 3)]:
            repair(lesson, "put_back", 0, to=to)
            assert lesson.team(0).moves() == moves[:kept]
        assert "a point that Team 1 has passed" in words(
            repair(lesson, "put_back", 0, to="2-start")
        )
    with serving(tmp_path) as lesson:
        assert words(lesson.client.get(lesson.home)).count("Put team 1 back to") == 4
        assert repair(lesson, "restore", 0, to="5").status_code == 400
        repair(lesson, "restore", 0, to="1")
        assert lesson.room.roster.seats[0].standing.stage == 2
    assert load_game(next((tmp_path / "saves").iterdir())).moves == moves


def test_no_team_waits_for_one_that_is_set_aside(lesson):
    for index in (0, 1):
        lesson.team(index).play("commit")
    assert "Waiting for team 3 to build" in words(lesson.team(0).get())
    assert "Stage 1 is waiting for team 3" in words(lesson.client.get(lesson.home))
    repair(lesson, "set_aside", 2)
    assert "Team 3" not in words(lesson.team(0).get("/leaderboard"))
    assert "set this team aside" in words(lesson.team(2).get())
    lesson.team(0).play("simulate")
    assert [(row["place"], row["set_aside"]) for row in sheet(lesson, "marks")] == [
        ("1", "false"),
        ("2", "false"),
        ("", "true"),
    ]
    assert len(sheet(lesson, "teams")) == 3
    repair(lesson, "bring_back", 2)
    assert lesson.team(1).send(move="simulate").status_code == 400


def test_ending_names_what_each_unfinished_team_loses_and_can_be_taken_back(lesson):
    lesson.host("pace", open_stages="1")
    lesson.team(0).play(*GOOD)
    lesson.team(1).play("buy build", "commit")
    asked = words(lesson.host("end", ask="yes"))
    assert "Team 2, in stage 1, keeps 0 and loses 12 Budget points" in asked
    assert "Team 3, in stage 1, keeps 0 and loses 15 Budget points" in asked
    assert "Team 1" not in asked
    assert not lesson.room.has_ended
    lesson.host("end", confirmed="yes")
    assert "Reopen it first" in words(repair(lesson, "put_back", 0, to="1-start"))
    assert "seed has been on show" in words(lesson.host("reopen", ask="yes"))
    desk = words(lesson.host("reopen"))
    assert "Reopened the class." in desk
    assert "Ended the class, with 2 teams unfinished." in desk
    lesson.team(1).play("simulate")
    assert "Final score: 12" in words(lesson.team(1).get())
    assert str(SEED) not in lesson.team(1).get("/save").text


def test_a_mark_stays_with_its_number_whatever_happens_to_names(lesson):
    rename(lesson, 0, "Owls")
    assert "cannot be named team 01" in words(rename(lesson, 1, "team 01"))
    repair(lesson, "rename", 1, name="Larks")
    assert "The lecturer gave this name" in words(rename(lesson, 1, "Rude"))
    lesson.host("end", confirmed="yes")
    assert "only the lecturer can change a name" in words(rename(lesson, 0, "Wrens"))
    repair(lesson, "rename", 2, name="Wrens")
    named = [(row["number"], row["team"]) for row in sheet(lesson, "marks")]
    assert named == [("1", "Owls"), ("2", "Larks"), ("3", "Wrens")]


def test_the_marks_hold_no_key_and_the_links_keep_their_columns(lesson):
    marks = lesson.client.get(f"{lesson.home}/marks.csv").text
    assert [seat for seat in lesson.room.roster.seats if seat.key in marks] == []
    released = ["place", "team", "stage", "phase", "score", "link", "save"]
    assert list(sheet(lesson, "teams")[0]) == [*released, "number"]


def test_a_link_is_replaced_only_once_confirmed_and_the_old_one_says_so(lesson):
    old = lesson.team(0)
    assert "stop working at once" in words(repair(lesson, "relink", 0, ask="yes"))
    assert old.get().status_code == 200
    repair(lesson, "relink", 0)
    for answer in (old.get(), old.send(move="commit")):
        assert "The lecturer has replaced this link" in words(answer)
        assert lesson.team(0).link not in answer.text
    expected = io.BytesIO()
    code = segno.make_qr(lesson.address + lesson.team(0).link, error="m")
    code.save(expected, kind="svg", light="#fff", omitsize=True)
    assert lesson.client.get(f"{lesson.home}/team/1/link.svg").content == expected.getvalue()


def test_only_the_lecturer_s_key_opens_a_team_s_page(lesson):
    as_a_team = lesson.team(0).link.replace("play", "host")
    for path in ("/team/2", "/team/2/link.svg", "/marks.csv"):
        assert lesson.client.get(lesson.home + path).status_code == 200
        assert lesson.client.get(as_a_team + path).status_code == 404
    assert lesson.client.get(f"{lesson.home}/team/4").status_code == 404
    assert "Choose a team" in words(lesson.host("put_back", team="nobody"))


def test_ending_the_class_names_a_team_set_aside_and_one_not_caught_up(lesson, small_board):
    lesson.host("pace", open_stages="1")
    lesson.team(0).play(*GOOD)
    repair(lesson, "put_back", 0, to="1-start")
    repair(lesson, "set_aside", 2)
    asked = words(lesson.host("end", ask="yes"))
    had = new_game(small_board, SEED).play(*GOOD).score
    assert f"loses 15 Budget points. It had {had} before you put it back" in asked
    assert asked.count("before you put it back") == 1
    assert "Team 3 is set aside. The marks give it 0 points, and no place." in asked
