"""A class playing at once against `city-sim serve` on loopback, with no pause between clicks.

Each team plays a whole game of its own choices, sends every move twice at once, and opens the
simulator and the leaderboard in each stage. The server is then killed and started again. It fails
on any error, on any move lost or doubled, and on any score that differs from the same game's
played without a server. It does this on a board alone, and then on a town of 3,000. There one
team's game is played without a server, and each is held against its replay after the restart.
"""

import argparse
import asyncio
import csv
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import httpx
import numpy as np

from city_sim.planning import Game, load_game
from city_sim.planning.bots.simple import random_bot


@contextmanager
def server(folder: str, *options: str) -> Iterator[str]:
    """Gives the address of the lecturer's page."""
    command = [sys.executable, "-m", "city_sim", "serve", folder, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"http://\S+/host/\w+", line) for line in process.stdout)
            yield next(filter(None, found))[0]
        finally:
            process.kill()


def teams_at(desk: str) -> list[dict[str, str]]:
    sheet = httpx.get(f"{desk}/teams.csv", timeout=60, trust_env=False).content.decode("utf-8-sig")
    return sorted(csv.DictReader(sheet.splitlines()), key=lambda row: row["save"])


def rehearse(game: Game, team: int) -> Game:
    """A town changes the points but not the moves, so only the first team's is run."""
    dice, game = Random(team), game.without_the_city() if team else game
    while not game.is_over:
        game = game.play(*random_bot(game.situation, dice).moves)
    return game


async def play(link: str, game: Game, waits: dict[str, list[float]], faults: list[str]) -> None:
    async with httpx.AsyncClient(follow_redirects=True, timeout=600, trust_env=False) as client:

        async def visit(kind: str, path: str = "") -> httpx.Response:
            start = time.perf_counter()
            answer = await client.get(link + path)
            waits[kind].append(time.perf_counter() - start)
            if answer.status_code != 200:
                faults.append(f"{kind} gave {answer.status_code}")
            return answer

        page = await visit("board")
        for move in game.moves:
            turn = re.search(r'name="turn" value="(\w+)"', page.text)[1]
            form, start = {"turn": turn, "move": move, "confirmed": "yes"}, time.perf_counter()
            pair = await asyncio.gather(*(client.post(link, data=form) for _ in range(2)))
            waits["simulate" if move == "simulate" else "move"].append(time.perf_counter() - start)
            page, repeat = sorted(pair, key=lambda answer: answer.status_code)
            if (page.status_code, repeat.status_code) != (200, 409):
                faults.append(f"{move} gave {page.status_code} and {repeat.status_code}")
                return
            if move == "commit":
                await visit("simulator", "/simulator")
            elif move == "simulate":
                await visit("leaderboard", "/leaderboard")
                page = await visit("board")


async def play_all(
    teams: list[dict[str, str]], games: list[Game], faults: list[str]
) -> dict[str, list[float]]:
    waits: dict[str, list[float]] = defaultdict(list)
    pairs = zip(teams, games, strict=True)
    await asyncio.gather(*(play(team["link"], game, waits, faults) for team, game in pairs))
    return waits


def check(team: dict[str, str], game: Game, on_a_town: bool, client: httpx.Client) -> Iterator[str]:
    """The faults in a team's game, as a restarted server replays it."""
    if tuple(client.get(f"{team['link']}/save").json()["moves"]) != game.moves:
        yield f"{team['team']} lost or doubled a move"
    score = game.score if game.city_settings or not on_a_town else int(team["score"])
    page = client.get(team["link"]).text
    if f"Final score: {score} of" not in page or int(team["score"]) != score:
        yield f"{team['team']} did not score {score}"
    if 'id="differences"' in page or (on_a_town and 'id="town"' not in page):
        yield f"{team['team']}'s town did not replay as it was played"


def run_class(title: str, teams: int, city: str | None) -> list[str]:
    faults: list[str] = []
    town = ["--city", city] if city else []
    with TemporaryDirectory() as folder:
        with server(folder, "--teams", str(teams), "--seed", "1", *town) as desk:
            opening = load_game(Path(folder, "opening.json"))
            games = [rehearse(opening, team) for team in range(teams)]
            pace = {"action": "pace", "open_stages": len(opening.board.stages)}  # none waits
            httpx.post(desk, data=pace, timeout=60, trust_env=False)
            start = time.perf_counter()
            waits = asyncio.run(play_all(teams_at(desk), games, faults))
            seconds = time.perf_counter() - start
        with server(folder) as desk, httpx.Client(timeout=600, trust_env=False) as client:
            for team, game in zip(teams_at(desk), games, strict=True):
                faults += check(team, game, bool(city), client)
    moves = sum(len(game.moves) for game in games)
    print(f"{title}: {teams} teams, {moves:,} moves in {seconds:.1f} s, {len(faults)} faults")
    for kind, each in waits.items():
        median, slow, worst = np.percentile(each, [50, 95, 100])
        print(f"{kind:12} median {median:.2f} s, 95% within {slow:.2f} s, worst {worst:.2f} s")
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teams", type=int, default=30)
    parser.add_argument("--city", help="play only on this scenario's town")
    parser.add_argument("--residents", type=int, default=3_000, help="0 leaves the town out")
    options = parser.parse_args()
    faults = run_class(options.city or "A board alone", options.teams, options.city)
    if options.residents and not options.city:
        with TemporaryDirectory() as folder:
            town = Path(folder, "town.toml")
            town.write_text(f"[city]\nresidents = {options.residents}\n")
            faults += run_class(f"A town of {options.residents:,}", options.teams, str(town))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
