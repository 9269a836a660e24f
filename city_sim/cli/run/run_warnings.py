"""Says each of a run's warnings once to whoever is reading, and says those on its input early."""

import os
import sys
from contextlib import suppress

from city_sim.cli.printing import warn


class RunWarnings:
    """The summary opens with them. Standard error has them too, unless one reader sees both."""

    def __init__(self, of_input: list[str], prints_summary: bool) -> None:
        self._of_input = of_input
        self._in_summary_alone = prints_summary and _is_seen_with_the_output()
        # These wait for the summary, and are shown above the progress bar until then.
        self.held = of_input if self._in_summary_alone else []
        if not self._in_summary_alone:
            _say(of_input)

    def on_stopping_early(self) -> None:
        _say(self.held)

    def on_finishing(self, of_the_run: list[str]) -> None:
        if not self._in_summary_alone:
            # The log repeats those on a file, with a date in front.
            _say([text for text in of_the_run if not text.endswith(tuple(self._of_input))])


def _say(warnings: list[str]) -> None:
    for text in warnings:
        warn(text)


def _is_seen_with_the_output() -> bool:
    with suppress(OSError, ValueError):  # streams that are no files
        return sys.stderr.isatty() or os.path.sameopenfile(sys.stdout.fileno(), sys.stderr.fileno())
    return False
