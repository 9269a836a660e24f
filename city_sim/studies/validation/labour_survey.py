"""A monthly labour-force survey of every resident, taken as the US one is: around the 12th."""

import numpy as np

from city_sim.core.calendar import DAYS_PER_WEEK
from city_sim.core.tables import Floats, Rows
from city_sim.state.layouts import Status

SURVEY_DAY = 12
_LONG_SPELL_WEEKS = 26


class LabourSurvey:
    """The unemployed are those who are looking. The discouraged are outside the labour force."""

    def __init__(self) -> None:
        self._ids = np.empty(0, np.int64)
        self._working = self._seeking = np.empty(0, np.bool_)
        self._weeks: list[Floats] = []
        self._workers = self._seekers = self._lost = self._found = 0

    def interview(self, people: Rows, today: int) -> None:
        working = people["alive"] & (people["employer"] >= 0)
        seeking = people["alive"] & (people["status"] == Status.SEEKING)
        self._weeks.append((today - people["jobless_since"][seeking]) / DAYS_PER_WEEK)
        # Flows count only those who were here last month too. A row may have a new occupant.
        asked = slice(len(self._ids))
        again = people["alive"][asked] & (people["id"][asked] == self._ids)
        self._workers += int((again & self._working).sum())
        self._seekers += int((again & self._seeking).sum())
        self._lost += int((again & self._working & seeking[asked]).sum())
        self._found += int((again & self._seeking & working[asked]).sum())
        self._ids, self._working, self._seeking = people["id"].copy(), working, seeking

    def measures(self) -> dict[str, float]:
        weeks = np.concatenate(self._weeks)
        return {
            "job_finding_rate": self._found / self._seekers,
            "job_loss_rate": self._lost / self._workers,
            "median_spell_weeks": float(np.median(weeks)),
            "mean_over_median_spell": float(weeks.mean() / np.median(weeks)),
            "long_spell_share": float((weeks > _LONG_SPELL_WEEKS).mean()),
        }
