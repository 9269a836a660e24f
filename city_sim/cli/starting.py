"""The `init` command: a starter scenario, or one made from a county's downloads."""

import os
from pathlib import Path

from city_sim.cli.options import input_warnings
from city_sim.cli.printing import print_wrapped, warn
from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.files.county.downloads import one_line, read_downloads
from city_sim.files.folders import making_file
from city_sim.setup.county.areas import areas_needed, county_code
from city_sim.setup.county.importing import County, import_county
from city_sim.setup.county.writing import county_scenario, defaults_taken, scenario_text


def write_starter(path: Path) -> None:
    _write_new(path, Path(__file__).with_name("starter.toml").read_text(encoding="utf-8"))
    print(f"Wrote {path}. Edit it, then: city-sim run {path}")


def write_county(path: Path, code: str | None, sources: list[Path], year: int | None) -> None:
    if code is None or not sources:
        raise InputError(
            "A county needs both its code and its downloads: "
            "city-sim init FILE --county 19099 --from PATH..."
        )
    fips = county_code(code)
    if os.path.lexists(path):
        raise _taken(path)
    county = import_county(read_downloads(sources, areas_needed(fips)), fips, year)
    cautions = input_warnings(county_scenario(county))
    _write_new(path, scenario_text(county))
    _print_findings(county)
    for text in (*county.warnings, *cautions):
        warn(text)
    print(f"\nWrote {path}. Read it through, then: city-sim run {path}")


def _print_findings(county: County) -> None:
    print(f"{county.name} ({county.fips}), from {counted(len(county.files), 'file')}:")
    for file in county.files:
        print(f"  {one_line(file)}")
    print(f"\nFound, with dollars of {county.price_year}:")
    for figure in (county.residents, *county.profile.values()):
        value = figure.value
        shown = counted(len(value), "figure") if isinstance(value, dict | list) else f"{value:,}"
        print(f"  {figure.key:<33}{shown:>11}  {one_line(str(figure.choice))}")
        if figure.note:
            print_wrapped(figure.note, indent=6, hang=0)
    if missing := defaults_taken(county):
        print("\nLeft at the default, for want of a figure:")
        print_wrapped(", ".join(missing), hang=0)


def _write_new(path: Path, text: str) -> None:
    with making_file(path):
        try:
            file = path.open("x", encoding="utf-8")
        except FileExistsError:
            raise _taken(path) from None
        try:
            with file:
                file.write(text)
        except OSError:
            path.unlink()  # half a profile would run, with national figures for the rest
            raise


def _taken(path: Path) -> InputError:
    return InputError(f"{path} already exists. Choose another name.")
