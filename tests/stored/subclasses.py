"""The agent subclasses that `run-1-subclasses` was run with."""

from city_sim import Company, Household, JobSeeker


class Thrifty(Household):
    def __init__(self, model):
        super().__init__(model)
        self.thrift = self.random.uniform(0.8, 1.0)
        self.budgets_usd = []

    @classmethod
    def applies_to(cls, household):
        return household.id % 3 == 0

    def budget_usd(self):
        self.budgets_usd.append(self.thrift * super().budget_usd())
        return self.budgets_usd[-1]


class Diarist(Company):
    def __init__(self, model):
        super().__init__(model)
        self.diary = {"days": 0}

    def step(self):
        self.diary["days"] += 1


class Picky(JobSeeker):
    def accepts(self, offer):
        return offer.wage_usd >= 3_000 and super().accepts(offer)


CLASSES = [Thrifty, Diarist, Picky]
