"""Sizes in the unit that suits a game: a country's in GW, and a town's in MW or kW."""

import re
from dataclasses import dataclass

from city_sim.core.units import MW_PER_GW
from city_sim.planning.game import Game

PER_GW = {"GW": 1.0, "MW": 1e3, "kW": 1e6}


def figure(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1_000 else f"{round(number, 3):z.4g}"


def shown(figure: float | None, form: str) -> str:
    return "–" if figure is None else format(figure, form)


@dataclass(frozen=True)
class PowerUnit:
    name: str
    per_gw: float
    space: str = "\N{NO-BREAK SPACE}"  # between a figure and its unit

    def figure(self, gw: float) -> str:
        return figure(gw * self.per_gw)

    def power(self, gw: float) -> str:
        return f"{self.figure(gw)}{self.space}{self.name}"

    def typed(self, gw: float) -> str:
        """As it would be entered: with no commas, and no more digits than a card shows."""
        size = gw * self.per_gw
        return f"{size:.0f}" if size >= 1_000 else f"{size:.4g}"

    def energy(self, mwh: float) -> str:
        return f"{self.power(mwh / MW_PER_GW)}h"

    def within(self, sentence: str) -> str:
        """The advisor speaks in GW."""
        size = r"(?<![\d.,])(\d+(?:\.\d+)?(?:e[-+]\d+)?) GW\b"
        return re.sub(size, lambda found: self.power(float(found[1])), sentence)


def unit_for(game: Game) -> PowerUnit:
    peak_mw = game.years[0].load_mw.max()
    name = "GW" if peak_mw >= MW_PER_GW else "MW" if peak_mw >= 1 else "kW"
    return PowerUnit(name, PER_GW[name])
