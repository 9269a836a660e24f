"""Renders HTML pages that load nothing from elsewhere. Each extends `templates/page.html`."""

import base64
import re
import secrets
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import jinja2
from matplotlib.figure import Figure

from city_sim.core.version import __version__
from city_sim.core.words import MINUS, counted
from city_sim.results.plots.style import narrow
from city_sim.results.plots.svg import as_svg

# Browsers may end a line between a sign and a dollar sign, or inside a date. Tags are matched so as
# to be passed by.
_UNBROKEN = re.compile(
    r"<title>.*?</title>|<time>.*?</time>|<[^>]*>"
    rf"|(?P<amount>[{MINUS}+±-]\$\d(?:[.,]?\d)*[a-z]*)|(?P<date>\b\d{{4}}-\d\d-\d\d\b)"
)
_PAGE_CHARACTERS, _PHONE_CHARACTERS = 88, 38  # of a table's type, across A4 and across a phone
_PADDING_CHARACTERS = 2
_WORDS_CHARACTERS = 18  # the least room in which a column of words reads well

Draw = Callable[[], Figure]


class Page:
    """One of a package's `templates/`, with its values. All text is escaped."""

    def __init__(self, package: str, template: str, **values: Any) -> None:
        loaders = [jinja2.PackageLoader(name) for name in (package, "city_sim.results.report")]
        environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader(loaders),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
        )
        self._charts: list[Draw] = []
        self._gap = secrets.token_hex()  # which no user's text can hold
        environment.filters |= {
            "whole": lambda number: f"{number:z,.0f}".replace("-", MINUS),
            "counted": counted,
            "gaps_for": self._gaps_for,
        }
        environment.globals["column_groups"] = column_groups
        text = environment.get_template(template).render(version=__version__, **values)
        self._text = _UNBROKEN.sub(_kept_whole, text)

    def _gaps_for(self, draw: Draw) -> tuple[str, str]:
        """What holds the places of a chart's two pictures until they are drawn."""
        wide = self.picture_count
        self._charts.append(draw)
        return f"{self._gap}-{wide}", f"{self._gap}-{wide + 1}"

    @property
    def picture_count(self) -> int:
        return 2 * len(self._charts)

    def picture(self, number: int) -> str:
        """Draws one, as an address that holds it. Each chart comes wide, and then narrow."""
        chart, is_narrow = divmod(number, 2)
        with narrow() if is_narrow else nullcontext():
            drawing = as_svg(self._charts[chart]())
        return f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}"

    def html(self, pictures: Sequence[str]) -> str:
        return re.sub(rf"{self._gap}-(\d+)", lambda gap: pictures[int(gap[1])], self._text)

    def whole(self) -> str:
        return self.html([self.picture(number) for number in range(self.picture_count)])


def render_page(package: str, template: str, **values: Any) -> str:
    return Page(package, template, **values).whole()


def _kept_whole(found: re.Match[str]) -> str:
    if found["date"]:
        return f"<time>{found[0]}</time>"
    return f'<span class="signed">{found[0]}</span>' if found["amount"] else found[0]


@dataclass(frozen=True)
class ColumnGroup:
    columns: list[int]
    fits_a_phone: bool


def column_groups(
    heading: Sequence[str], rows: Sequence[Sequence[Any]], words: Collection[int], keys: int
) -> list[ColumnGroup]:
    """Cuts a table into parts that each fit a page. The first `keys` columns start every part."""
    widths = []
    for at, title in enumerate(heading):
        cell = max((len(str(row[at])) for row in rows), default=0)
        cell = min(cell, _WORDS_CHARACTERS) if at in words else cell
        widths.append(max(cell, *map(len, re.split(r"[ ._]", title))) + _PADDING_CHARACTERS)
    if sum(widths[:keys]) > _PAGE_CHARACTERS / 2:
        keys = 1  # more would leave no room for what they name
    groups = [list(range(keys))]
    for at in range(keys, len(heading)):
        width = sum(widths[each] for each in (*groups[-1], at))
        if width > _PAGE_CHARACTERS and len(groups[-1]) > keys:
            groups.append(list(range(keys)))
        groups[-1].append(at)
    return [
        ColumnGroup(group, len(group) < 3 or sum(widths[at] for at in group) <= _PHONE_CHARACTERS)
        for group in groups
    ]
