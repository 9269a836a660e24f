import socket
import sys

import pytest

from city_sim.cli.app import main
from city_sim.planning.web.guard import LARGEST_UPLOAD_BYTES
from city_sim.planning.web.server import Server
from tests.planning.web.driving import words


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"},
    ],
)
def test_a_move_from_another_origin_is_refused(alone, headers):
    player = alone.new_game()
    form = {"turn": player.turn(), "move": "buy build"}
    assert alone.client.post(player.link, data=form, headers=headers).status_code == 403
    assert player.moves() == ()
    assert alone.client.post(player.link, data=form, headers={"Origin": alone.address}).is_success


def test_another_site_may_link_to_a_game_but_not_fetch_it(alone):
    for kind, status in (("document", 200), ("script", 403)):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": kind}
        assert alone.client.get("/", headers=headers).status_code == status


def test_an_upload_is_limited_whether_or_not_it_states_its_length(alone):
    answer = alone.upload(b" " * LARGEST_UPLOAD_BYTES)
    assert answer.status_code == 413
    assert "limit of 2 MB" in words(answer)
    assert alone.client.post(alone.home, content=iter([b"action=new"])).status_code == 411


@pytest.mark.parametrize("path", ["/play/guess", "/host/é", "/watch/guess", "/docs"])
def test_a_wrong_link_finds_nothing(lesson, path):
    assert lesson.client.get(path).status_code == 404


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs `serve` in an empty folder, up to the point where it would wait for browsers."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Server, "run", lambda _: None)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["city-sim", "serve", "--port", "0", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return call


def test_the_command_listens_on_loopback_and_says_where(command, tmp_path):
    status, said = command()
    assert (status, said[:22]) == (0, "Open http://127.0.0.1:")
    status, said = command("--teams", "2")
    assert status == 0
    assert "A class of 2 teams" in said
    assert "/host/" in said
    assert len(list((tmp_path / "games/class/saves").iterdir())) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--teams", "0"], "from 1 to 200"),
        (["--board", "standrd"], "Did you mean standard"),
        (["--city", "nowhere"], "nowhere"),
        (["--city", "baseline", "--data", "."], "not both"),
        (["--seed", "-1"], "A seed is"),
        (["--host", " "], "needs an address"),
    ],
)
def test_bad_options_are_named(command, arguments, cause):
    status, said = command(*arguments)
    assert status == 2
    assert cause in said


def test_a_port_or_folder_in_use_is_named(command, alone):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, said = command("--port", str(taken.getsockname()[1]))
    assert status == 2
    assert "another --port" in said
    status, said = command(str(alone.room.folder))
    assert status == 2
    assert "another server is using it" in said


def test_a_missing_extra_is_named(command, monkeypatch):
    monkeypatch.setattr("city_sim.core.system.serving.find_spec", lambda _: None)
    status, said = command()
    assert status == 2
    assert 'pip install ".[web]"' in said
