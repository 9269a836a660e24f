"""Says how far a study has come, in a terminal, a notebook or a log file."""

import sys
import time
from datetime import timedelta

_SECONDS_BETWEEN_REDRAWS = 0.2
_SECONDS_BETWEEN_LINES = 10.0
_LINE_WIDTH = 60


def warn(text: str) -> None:
    # On a terminal, this takes the place of the line of progress.
    start = f"\r{'':{_LINE_WIDTH}}\r" if sys.stderr.isatty() else ""
    print(f"{start}Warning: {text}", file=sys.stderr, flush=True)


class ProgressLine:
    def __init__(self, total: int, shown: bool) -> None:
        self._total, self._shown = total, shown
        self._made = self._reused = 0
        self._first_ended_at = 0.0
        self._pace: float | None = None  # seconds a run
        self._shown_at = time.monotonic()
        self._redraws = sys.stderr.isatty()

    def reuse(self, runs: int) -> None:
        self._reused += runs
        if self._redraws:
            self._show(self._standing())

    def advance(self, workers: int = 1) -> None:
        now = time.monotonic()
        self._made += 1
        if self._made == 1:
            self._first_ended_at = now
        # The first run also waits for its worker to start, so the pace is timed from its end.
        # Workers that start together end together, so only whole rounds of them are counted.
        elif (self._made - 1) % workers == 0:
            self._pace = (now - self._first_ended_at) / (self._made - 1)
        wait = _SECONDS_BETWEEN_REDRAWS if self._redraws else _SECONDS_BETWEEN_LINES
        is_last = self._made + self._reused == self._total  # `finish` tells of that one
        if now - self._shown_at >= wait and not is_last:
            self._shown_at = now
            self._show(self._standing())

    def _standing(self) -> str:
        done = self._made + self._reused
        text = f"{done:,} of {self._total:,} runs"
        if self._pace is None:
            return text
        return f"{text}, about {timedelta(seconds=round(self._pace * (self._total - done)))} left"

    def finish(self) -> None:
        done = self._made + self._reused
        reused = f" ({self._made:,} run now, {self._reused:,} reused)" if self._reused else ""
        self._show(f"{done:,} of {self._total:,} runs{reused}", last=True)

    def _show(self, text: str, last: bool = False) -> None:
        if self._shown:
            line = f"\r{text:{_LINE_WIDTH}}" if self._redraws else text
            print(line, end="" if self._redraws and not last else "\n", file=sys.stderr, flush=True)
