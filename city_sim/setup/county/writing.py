"""Writes an imported county as a scenario, with the source of each figure beside it."""

import tomllib

from city_sim.core.errors import InputError
from city_sim.core.words import wrapped
from city_sim.files.county.downloads import one_line
from city_sim.files.toml import toml_text
from city_sim.scenario.keys.profile import profile_keys
from city_sim.scenario.reading.loading import amended, load_quietly
from city_sim.scenario.scenario import Scenario
from city_sim.setup.county.figure import ImportedFigure
from city_sim.setup.county.importing import County

BASE = "us_town"
_COMMENT_COLUMN, _WIDEST_COMMENT = 42, 100


def scenario_text(county: County) -> str:
    title = f"{county.name}, {county.year_asked}" if county.year_asked else county.name
    lines = [
        _comment(f"County {county.fips}, from public data, in dollars of {county.price_year}."),
        f'extends = "{BASE}"',
        f"title = {toml_text(title)}",
        f"description = {toml_text(f'What happens when nothing disturbs {county.name}?')}",
        "",
        "[city]",
        _line(county.residents),
        "",
        "[profile]",
        *(_line(county.profile[key]) for key in profile_keys() if key in county.profile),
    ]
    if missing := defaults_taken(county):
        lines += ["", *(f"# {key}: the default, for want of a figure." for key in missing)]
    return "\n".join(lines) + "\n"


def defaults_taken(county: County) -> list[str]:
    return [key for key in profile_keys() if key not in county.profile]


def county_scenario(county: County) -> Scenario:
    """What its text will load as. Raises `InputError` if no town can have these figures."""
    settings = tomllib.loads(scenario_text(county))
    base = load_quietly(settings.pop("extends"))
    try:
        return amended(base, county.name, settings)
    except InputError as error:
        raise InputError(f"The files' figures make no valid scenario.\n{error}") from None


def _line(figure: ImportedFigure) -> str:
    value = f"{figure.value:_}" if isinstance(figure.value, int) else toml_text(figure.value)
    line = f"{f'{figure.key} = {value}':<{_COMMENT_COLUMN}} # {one_line(str(figure.choice))}"
    return f"{line}\n{_comment(figure.note, '#   ')}" if figure.note else line


def _comment(text: str, margin: str = "# ") -> str:
    return wrapped(one_line(text), _WIDEST_COMMENT, margin, margin)
