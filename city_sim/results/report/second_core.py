"""Shares a report's pictures with a second process.

That process draws from the last picture backwards, and leaves each in a scratch folder. This one
draws from the first, and takes any that it finds there. So neither waits for the other, and a
second process that is slow, or fails, costs only time.
"""

import gc
import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from city_sim.core.system.processes import start_python, usable_cores
from city_sim.files.folders import temporary_scratch

if TYPE_CHECKING:  # the others are imported late, so that the second process starts early
    from city_sim.results.results import Results


class ReportDrawer(ExitStack):
    """Enter it well before the run ends, so that the second process is ready by then."""

    _process: "subprocess.Popen[bytes] | None" = None
    _scratch: Path | None = None

    def __enter__(self) -> Self:
        if usable_cores() > 1:
            self._once_it_has_ended = self.enter_context(ExitStack())
            silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = start_python(__name__, "draw_backwards", stdin=subprocess.PIPE, **silent)
            self._process = self.enter_context(process)
            self.callback(process.kill)
        return self

    def start_on(self, folder: Path) -> None:
        """Sets the second process to work on a run that has been saved."""
        if self._process and self._process.stdin:
            with suppress(OSError), self._process.stdin as request:
                self._scratch = self._once_it_has_ended.enter_context(temporary_scratch())
                request.write(json.dumps([str(folder.absolute()), str(self._scratch)]).encode())

    def report(self, results: "Results", findings: dict[str, list[str]]) -> str:
        """The page for the run that it was started on."""
        from city_sim.results.report.render import report_page

        page = report_page(results, findings)
        numbers = range(page.picture_count)
        return page.html([self._already_drawn(each) or page.picture(each) for each in numbers])

    def _already_drawn(self, number: int) -> str | None:
        if self._scratch:
            with suppress(OSError):
                return (self._scratch / str(number)).read_text(encoding="ascii")
        return None


def draw_backwards() -> None:
    """The second process. It ends at once if the first ends without sending it a run."""
    gc.set_threshold(100_000)  # as the command does
    from city_sim.results.folders.reading import StoredRun
    from city_sim.results.report.render import report_page

    _warm_up()
    folder, scratch = map(Path, json.load(sys.stdin))
    tempfile.tempdir = str(scratch)  # a large run's tables spill, and this process ends by a kill
    page = report_page(StoredRun(folder).results(), findings={})
    for number in reversed(range(page.picture_count)):
        draft = scratch / "draft"
        draft.write_text(page.picture(number), encoding="ascii")
        draft.replace(scratch / str(number))


def _warm_up() -> None:
    """Does what is slow only the first time, while the town is still being simulated."""
    from city_sim.results.plots import gallery  # noqa: F401
    from city_sim.results.plots.style import new_chart
    from city_sim.results.plots.svg import as_svg
    from city_sim.results.recorder import table_schemas

    table_schemas()
    (chart := new_chart()).add_subplot()
    as_svg(chart)
