"""The advisor's hints. Each takes seconds, so they are worked out in turn, in the background."""

from concurrent.futures import Future
from dataclasses import dataclass
from threading import Lock, Thread

from city_sim.planning.bots.advice import Advice
from city_sim.planning.bots.playing import advise
from city_sim.planning.game import Game

_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True)
class Hint:
    game: Game  # that was asked about
    advice: Future[Advice]

    def suits(self, game: Game) -> bool:
        """Advice on Build tokens holds wherever they now lie, and on shaping until the next one."""
        then, now = self.game.position, game.position
        return then == now or (then.stage == now.stage and then.phase == now.phase == "resources")


def ask(game: Game) -> Hint:
    hint = Hint(game, Future())

    def think() -> None:
        with _ONE_AT_A_TIME:
            try:
                hint.advice.set_result(advise(game))
            except Exception as error:  # the page reports it
                hint.advice.set_exception(error)

    Thread(target=think, daemon=True).start()  # an executor would delay Ctrl+C until all are done
    return hint
