"""Two small rules, and a small town to try them in."""

from pydantic import Field

from city_sim import (
    City,
    Column,
    Household,
    Output,
    RandomStream,
    Rule,
    load_scenario,
)


class Grant(Rule):
    usd: float = 100.0

    def monthly(self, city):
        poor = city.agents_by_type[Household].select(lambda h: h.usual_income_usd < 3_000)
        for household in poor:
            city.pay("treasury", household, self.usd, purpose="grant")


class Lottery(Rule):
    usd: float = Field(50.0, ge=0, le=1_000)
    chance: float = 0.5
    purposes = ("prize",)
    won_usd = Column(Household, 0.0)
    draw = RandomStream()
    prizes = Output(winners=int, paid_usd=float)

    def start(self, _):
        self.rounds = 0

    def monthly(self, city):
        homes = city.select(Household)
        winners = homes.where(self.draw.happens(self.chance, homes))
        paid = city.pay("treasury", winners, self.usd, purpose="prize")
        self.won_usd[winners] += paid
        self.prizes.add(winners=len(winners), paid_usd=paid.sum())
        self.rounds += 1


def small(*rules, **settings):
    dotted = {key.replace("__", "."): value for key, value in settings.items()}
    return City(load_scenario("baseline", {"city.residents": 400, **dotted}), seed=1, rules=rules)


def monthly(action):
    return type("Probe", (Rule,), {"monthly": lambda _, city: action(city)})
