"""The game at the keyboard. It is saved after every move."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from city_sim import planning
from city_sim.cli.plan import wording
from city_sim.cli.plan.outputs import progress_counter, save_chart
from city_sim.cli.plan.portfolio import parse_portfolio
from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.words import counted
from city_sim.planning import Game
from city_sim.planning.boards.board import ACTIONS
from city_sim.planning.cautions import NOTHING_TO_UNDO, can_take_back, cautions
from city_sim.planning.moves import USAGE, Move, parse_move, resource_named

_RISK_DRAWS = 100
_TOOLS_OF_ONE_WORD = ("board", "cards", "hint", "undo")


class Terminal:
    def __init__(self, game: Game, save: Path) -> None:
        self.game, self._save = game, save
        self._unit = wording.unit_of(game)
        self._as_saved = self._read_save()
        self._earlier: list[Game] = []  # that undo can go back to
        self._tools: dict[str, Callable[[str], None]] = {
            "help": lambda _: print(self._help()),
            "board": lambda _: print(wording.board_text(self.game)),
            "cards": lambda _: print(wording.cards_text(self.game)),
            "test": self._test,
            "chart": self._chart,
            "risk": self._risk,
            "hint": self._hint,
            "undo": self._undo,
        }

    def run(self) -> Game:
        """Returns when the game ends, or the player leaves it."""
        if self.game.is_over:
            return self.game
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401 - gives input() its editing keys and history
        print(wording.wrapped(f"{self.game.board.name}. {self.game.description}"))
        print(f"Every move is saved to {self._save}. Type `help` for the moves.\n")
        print(wording.board_text(self.game))
        with suppress(EOFError, KeyboardInterrupt):
            while not self.game.is_over and self._run_line(input("> ")):
                pass
        print()
        return self.game

    def _run_line(self, line: str) -> bool:
        """Whether to go on. A refused or declined move drops the rest of its line."""
        for text in filter(None, map(str.strip, line.partition("#")[0].split(";"))):
            word, _, rest = " ".join(text.split()).partition(" ")
            word = word.casefold()
            try:
                if word in ("quit", "exit"):
                    return False
                if word in self._tools:
                    if not self._use(word, rest):
                        break
                elif word not in USAGE:
                    hint = did_you_mean(word, [*USAGE, *self._tools, "quit"])
                    raise InputError(f"{word!r} is not a command.{hint or ' Type `help`.'}")
                elif not self._play(parse_move(self.game.board, text)):
                    break
            except InputError as error:
                print(wording.wrapped(str(error)))
                break
        return True

    def _use(self, tool: str, rest: str) -> bool:
        """Whether it ran to its end. Ctrl-C stops a slow tool, and not the game."""
        if rest and tool in _TOOLS_OF_ONE_WORD:
            raise InputError(f"Type `{tool}` with nothing after it.")
        try:
            self._tools[tool](rest)
        except KeyboardInterrupt:
            print("\nStopped.")
            return False
        return True

    def _play(self, move: Move) -> bool:
        before = self.game
        after = before.play(str(move))
        if warnings := cautions(before, move, self._unit.power):
            print(*map(wording.wrapped, warnings), sep="\n")
            if input("Go ahead? [y/N] ").strip().casefold() not in ("y", "yes"):
                print("Nothing has changed.")
                return False
        self._keep(after)
        self._earlier = [*self._earlier, before] if can_take_back(after) else []
        if move.verb == "simulate":
            print(f"\n{wording.stage_text(after, after.results[-1])}")
        if move.verb not in ("commit", "simulate"):
            gw = after.portfolio.get(move.what) if move.verb != "buy" else None
            size = (
                f"{after.board.titles[move.what]}: {self._unit.power(gw)}. "
                if gw is not None
                else ""
            )
            price = counted(after.board.rules.points_per_budget, "point")
            spent = f" Each Budget token spent costs {price}: `undo` takes it back."
            print(
                wording.wrapped(f"{size}{wording.tokens_text(after)}{spent * (move.verb == 'buy')}")
            )
        elif not after.is_over:
            print(f"\n{wording.board_text(after)}")
        return True

    def _keep(self, game: Game) -> None:
        """Saves first, so that the file is never behind what the player has seen."""
        if self._read_save() not in (self._as_saved, None):
            raise InputError(
                f"{self._save} has been changed from elsewhere, and this move would write over "
                "that. Type `quit`, and resume the game."
            )
        planning.save_game(game, self._save)
        self.game, self._as_saved = game, self._read_save()

    def _read_save(self) -> bytes | None:
        with suppress(OSError):
            return self._save.read_bytes()
        return None

    def _portfolio(self, changes: str) -> dict[str, float]:
        changed = parse_portfolio([changes], partial(resource_named, self.game.board))
        if changed and self._unit.name != "GW":  # a figure copied from the board is not in GW
            named = self.game.board.titles
            sizes = ", ".join(f"{named[n]} {self._unit.power(gw)}" for n, gw in changed.items())
            how = f"A size is in GW unless it ends in its unit, as in 20{self._unit.name}."
            print(wording.wrapped(f"With {sizes}. {how}"))
        return self.game.portfolio | changed

    def _test(self, changes: str) -> None:
        trial = self.game.trial(self._portfolio(changes))
        print("On the forecast, with no shock or disaster:")
        print(wording.dispatch_text(trial.dispatch, trial))

    def _chart(self, changes: str) -> None:
        game, path = self.game, self._save.with_suffix(".png")
        if changes.isdecimal() and len(changes) < 3:
            trial = game.outcome(int(changes))
        else:
            trial = game.trial(self._portfolio(changes))
        save_chart(planning.dispatch_chart(trial.dispatch, game.board.titles), path)
        print(f"The year and its worst week are drawn in {path}.")

    def _risk(self, changes: str) -> None:
        gw = self._portfolio(changes)
        with progress_counter("Dispatching", _RISK_DRAWS, "years") as advance:
            risk = planning.assess_risk(self.game, gw, _RISK_DRAWS, advance)
        print(wording.risk_text(risk))

    def _hint(self, _: str) -> None:
        print("The advisor is planning the rest of the game...", flush=True)
        print(wording.advice_text(self.game, planning.advise(self.game)))

    def _undo(self, _: str) -> None:
        if not self._earlier:
            raise InputError(NOTHING_TO_UNDO)
        undone = self.game.moves[-1]
        self._keep(self._earlier[-1])
        self._earlier.pop()
        print(f"Undid `{undone}`. {wording.tokens_text(self.game)}")

    def _help(self) -> str:
        rules = self.game.board.rules
        sale = f"Sell {rules.build_sold_per_budget} Build tokens for 1 Budget token"
        worth = counted(rules.points_per_budget, "point")
        notes = (
            f"Each Budget token left at the end earns {worth}. A backlash closes a resource for "
            "the next stage, so it retires an existing plant for good. A name's first letters "
            "will do."
        )
        rows = [
            (USAGE["build"], "Spend N Build tokens on a new resource"),
            (USAGE["maintain"], "Keep an existing one, or it retires for good"),
            (USAGE["remove"], "Take tokens back"),
            ("buy build [N]", f"Get {rules.build_per_budget} Build tokens for each Budget token"),
            *[(USAGE["sell"], sale)] * bool(rules.build_sold_per_budget),
            ("commit", "End the Resource Phase"),
            ("buy shaping", "Get a Shaping token for a Budget token, once a stage"),
            (USAGE["shape"], f"Take one of: {', '.join(ACTIONS)}"),
            ("simulate", "End the Shaping Phase, and play the year"),
            ("", ""),
            ("test [NAME=GW ...]", "Dispatch your portfolio, with any changes, on the forecast"),
            ("risk [NAME=GW ...]", "Its odds of each score across shocks and disasters"),
            ("chart [NAME=GW ... | STAGE]", "Draw its year and worst week, or a past stage's"),
            ("hint", "Ask the advisor"),
            ("board, cards", "Show the board again, or the resources' titles and notes"),
            ("undo, quit", "Take back a move of this phase (never an action), or leave"),
        ]
        return f"{wording.table(rows, '<<')}\n{wording.wrapped(notes)}"
