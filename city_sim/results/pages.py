"""Renders HTML pages that load nothing from elsewhere. Each extends `templates/page.html`."""

import base64
from typing import Any

import jinja2
from matplotlib.figure import Figure

from city_sim.core.version import __version__
from city_sim.core.words import counted
from city_sim.results.plots.style import as_svg


def render_page(package: str, template: str, **values: Any) -> str:
    """Renders one of a package's `templates/`. All text is escaped."""
    loaders = [jinja2.PackageLoader(name) for name in (package, "city_sim.results")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {
        "whole": lambda number: f"{number:,.0f}",
        "counted": counted,
        "embedded": _embedded,
    }
    return environment.get_template(template).render(version=__version__, **values)


def _embedded(chart: Figure) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(as_svg(chart)).decode()
