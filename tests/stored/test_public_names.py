"""A program written against an earlier release still runs, and is given all that it was."""

import json
import shutil
from pathlib import Path

import pytest

from tests.planning.web.driving import serving
from tests.stored.released_program import PARTS, shape

HERE = Path(__file__).parent
SHAPES = json.loads((HERE / "shapes-1.json").read_bytes())


def losses(then, now, path=()):
    """Keys that have gone and types that have changed. A value that is None has no type."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, each in then.items():
            yield from losses(each, now.get(key, "gone"), (*path, key))
    elif now == "gone" or (None not in (then, now) and then != now):
        yield path, then, now


@pytest.mark.parametrize("part", PARTS)
def test_the_released_program_runs(part, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert list(losses(SHAPES[part.__name__], shape(part()))) == []


def test_a_lost_key_or_a_changed_type_is_noticed():
    then = shape({"kept": 1, "lost": None, "rows": [{"usd": 1.0}]})
    now = shape({"kept": 2.5, "new": 1, "rows": [{"usd": "1.0"}]})
    assert [path for path, *_ in losses(then, now)] == [("lost",), ("rows", "first", "usd")]


def test_the_released_addresses_answer(tmp_path):
    folder = shutil.copytree(HERE / "class-1", tmp_path / "class")
    roster = json.loads((folder / "roster.json").read_bytes())
    host, play = f"/host/{roster['host_key']}", f"/play/{roster['seats'][0]['key']}"
    pages = ("", "/simulator", "/stage/1", "/leaderboard", "/save")
    addresses = ["/", host, f"{host}/teams.csv", f"/watch/{roster['lesson']['watch_key']}"]
    with serving(folder, 3) as lesson:
        for address in (*addresses, *(play + page for page in pages)):
            assert lesson.client.get(address).status_code == 200, address
        assert "Sun" in lesson.client.post(f"{play}/name", data={"name": "Sun"}).text
