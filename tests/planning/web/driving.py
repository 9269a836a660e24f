"""A real server on loopback, and a client that sends what its pages' forms would."""

import html
import re
from contextlib import contextmanager
from threading import Thread

import httpx

from city_sim.planning.web.options import ServeOptions
from city_sim.planning.web.server import open_server

SEED = 7_351_902_846_113
BUILDING = ("maintain natural_gas 3", "build distributed_solar 6", "build battery 1")
LATER = ("build distributed_solar 6", "build battery 2", "commit", "simulate")
WHOLE_GAME = (*BUILDING, "commit", "shape resilience", "simulate", *LATER * 4)

# One stage and two resources, which the advisor plans in a moment.
SMALL_BOARD = """
name = "Small <i>board</i>"
stages = [{ year = 2030, build_tokens = 5, peak_gw = 0.05, clean_pct = [30, 10] }]
[[resources]]
name = "natural_gas"
label = "Gas <script>alert(1)</script>"
existing = true
start_gw = 0.06
gw_per_token = 0.02
[[resources]]
name = "solar_pv"
gw_per_token = 0.02
[hidden]
outage_chance = 0.612345
"""


@contextmanager
def serving(folder, teams=None, port=0, **options):
    with open_server(folder, ServeOptions(**options), teams, port=port) as server:
        thread = Thread(target=server.run)
        thread.start()
        try:
            with httpx.Client(
                base_url=server.address, follow_redirects=True, timeout=600, trust_env=False
            ) as client:
                yield Served(server, client)
        finally:
            server.stop()
            thread.join()


def words(answer):
    """A page as it reads."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", answer.text)).split())


class Served:
    def __init__(self, server, client):
        self.room, self.address, self.client = server.site.room, server.address, client
        self.home = f"/host/{self.room.roster.host_key}"

    def host(self, action, **fields):
        return self.client.post(self.home, data={"action": action, **fields})

    def new_game(self, board="standard", town=""):
        return self._seated(self.host("new", board=board, town=town))

    def upload(self, content):
        files = {"file": ("mine.json", content)}
        return self.client.post(self.home, data={"action": "load"}, files=files)

    def load(self, content):
        return self._seated(self.upload(content))

    def team(self, index):
        return Player(self.client, f"/play/{self.room.roster.seats[index].key}")

    def _seated(self, answer):
        assert answer.status_code == 200, words(answer)
        return Player(self.client, answer.url.path)


class Player:
    def __init__(self, client, link):
        self.client, self.link = client, link

    def get(self, path="", **query):
        return self.client.get(self.link + path, params=query)

    def turn(self):
        found = re.search(r'name="turn" value="(\w+)"', self.get().text)
        return found[1] if found else ""

    def send(self, **fields):
        return self.client.post(self.link, data={"turn": self.turn()} | fields)

    def play(self, *moves):
        for move in moves:
            answer = self.send(move=move, confirmed="yes")
            assert answer.status_code == 200, words(answer)
        return answer

    def moves(self):
        return tuple(self.get("/save").json()["moves"])
