"""Renders HTML pages that load nothing from elsewhere. Each extends `templates/page.html`."""

import base64
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import jinja2
from matplotlib.figure import Figure

from city_sim.core.version import __version__
from city_sim.core.words import MINUS, counted
from city_sim.results.plots.style import as_svg, narrow

# Browsers may end a line between a sign and a dollar sign, or inside a date. Tags are matched so as
# to be passed by.
_UNBROKEN = re.compile(
    r"<title>.*?</title>|<time>.*?</time>|<[^>]*>"
    rf"|(?P<amount>[{MINUS}+±-]\$\d(?:[.,]?\d)*[a-z]*)|(?P<date>\b\d{{4}}-\d\d-\d\d\b)"
)
_PAGE_CHARACTERS, _PHONE_CHARACTERS = 88, 38  # of a table's type, across A4 and across a phone
_PADDING_CHARACTERS = 2
_WORDS_CHARACTERS = 18  # the least room in which a column of words reads well


def render_page(package: str, template: str, **values: Any) -> str:
    """Renders one of a package's `templates/`. All text is escaped."""
    loaders = [jinja2.PackageLoader(name) for name in (package, "city_sim.results.report")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {
        "whole": lambda number: f"{number:z,.0f}".replace("-", MINUS),
        "counted": counted,
        "embedded": _embedded,
        "embedded_narrow": _embedded_narrow,
    }
    environment.globals["column_groups"] = column_groups
    page = environment.get_template(template).render(version=__version__, **values)
    return _UNBROKEN.sub(_kept_whole, page)


def _kept_whole(found: re.Match[str]) -> str:
    if found["date"]:
        return f"<time>{found[0]}</time>"
    return f'<span class="signed">{found[0]}</span>' if found["amount"] else found[0]


def _embedded(draw: Callable[[], Figure]) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(as_svg(draw())).decode()


def _embedded_narrow(draw: Callable[[], Figure]) -> str:
    with narrow():
        return _embedded(draw)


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
