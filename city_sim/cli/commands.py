"""The options of the commands that have no group of their own.

Each command imports its own work, so that --help loads next to nothing.
"""

from pathlib import Path
from typing import Annotated

import typer

from city_sim.cli.arguments import (
    AsJson,
    Assignments,
    FileTimeZone,
    Force,
    LoadColumn,
    LoadUnit,
    LoadYear,
    NewSeed,
    RuleFiles,
    RunFolder,
    ScenarioName,
    Spikes,
    TimeZone,
)
from city_sim.core.errors import InputError

commands_app = typer.Typer()

AgentKind = Annotated[str, typer.Argument(metavar="KIND", help="company or household.")]
AgentId = Annotated[int, typer.Argument(metavar="ID", help="Its id in the tables.")]


@commands_app.command()
def view(
    scenario: ScenarioName,
    seed: NewSeed = None,
    years: Annotated[int | None, typer.Option(metavar="N", help="End after so many years.")] = None,
    months: Annotated[int | None, typer.Option(metavar="N", help="Or so many months.")] = None,
    assignments: Assignments = None,
    rule_files: RuleFiles = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free one.")
    ] = 8765,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Watch a scenario live in a browser, and change it as it runs."""
    from city_sim.cli.options import with_options
    from city_sim.core.system.serving import require_extra

    require_extra("view")
    loaded = with_options(scenario, assignments, seed=seed, years=years, months=months)
    from city_sim.cli.own_code import code_from
    from city_sim.cli.viewing import view_scenario

    view_scenario(loaded, code_from(rule_files), port, opens_browser=not no_browser)


@commands_app.command()
def report(
    folder: RunFolder,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: in DIR.")] = None,
    force: Force = False,
) -> None:
    """Write a run's report.html from its tables."""
    from city_sim.cli.reading import write_report

    write_report(folder, out, force)


@commands_app.command()
def explain(
    folder: RunFolder,
    kind: AgentKind,
    agent_id: AgentId,
    rule_files: RuleFiles = None,
) -> None:
    """Tell one company's or household's story."""
    from city_sim.cli.reading import print_story

    print_story(folder, kind, agent_id, rule_files)


@commands_app.command()
def hours(
    folder: RunFolder,
    kind: AgentKind,
    agent_id: AgentId,
    year: Annotated[int | None, typer.Option(help="Keep only this calendar year.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: KIND-ID.csv.")] = None,
    force: Force = False,
    rule_files: RuleFiles = None,
) -> None:
    """Write one customer's metered hours as a load file, for bill."""
    from city_sim.cli.reading import write_hours

    write_hours(folder, kind, agent_id, year, out, force, rule_files)


@commands_app.command()
def export(
    folder: RunFolder,
    file_format: Annotated[str, typer.Option("--format", metavar="FORMAT", help="csv.")] = "csv",
    out: Annotated[Path | None, typer.Option(metavar="DIR2", help="Default: DIR/csv.")] = None,
    force: Force = False,
) -> None:
    """Write a run's tables for a spreadsheet."""
    from city_sim.cli.reading import export_tables

    export_tables(folder, file_format, out, force)


@commands_app.command()
def check(
    scenario: ScenarioName,
    assignments: Assignments = None,
    rule_files: RuleFiles = None,
    full: Annotated[bool, typer.Option("--full", help="Shorten nothing of a profile.")] = False,
) -> None:
    """Validate a scenario. Also say what it changes, and balance any profile."""
    from city_sim.cli.browsing import print_changes
    from city_sim.cli.options import scenario_from_options
    from city_sim.cli.own_code import checked_with
    from city_sim.scenario.scenario import setup_of

    checked = checked_with(rule_files, scenario_from_options(scenario, assignments))
    more = []
    if setup_of(checked).profile:
        from city_sim.cli.profiles import first_morning_report

        more = first_morning_report(checked, brief=not full)
    print_changes(scenario, checked, brief=not full)
    for line in more:
        print(line)


@commands_app.command()
def bill(
    tariff: Annotated[
        Path, typer.Argument(metavar="TARIFF", help="URDB JSON, or TOML with a tariff's keys.")
    ],
    load: Annotated[
        Path, typer.Argument(metavar="LOAD", help="An hourly file. Hours below 0 are exports.")
    ],
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which tariff, if the file has several.")
    ] = None,
    column: LoadColumn = None,
    unit: LoadUnit = None,
    time_zone: TimeZone = None,
    file_time_zone: FileTimeZone = None,
    year: LoadYear = None,
    spikes: Spikes = None,
    as_json: AsJson = False,
) -> None:
    """Price a year of hourly load by a tariff."""
    from city_sim.cli.billing import print_bill
    from city_sim.files.hourly.request import Choices

    choices = Choices(column, unit, time_zone, file_time_zone, year, spikes)
    print_bill(tariff, load, label, choices, as_json)


@commands_app.command()
def scenarios() -> None:
    """List the built-in scenarios."""
    from city_sim.cli.browsing import print_scenarios

    print_scenarios()


@commands_app.command()
def params(
    word: Annotated[str, typer.Argument(help="Part of a name or a description.")] = "",
) -> None:
    """List the parameters, or look some up in full."""
    from city_sim.cli.browsing import print_parameters

    print_parameters(word)


@commands_app.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for an editor."""
    from city_sim.scenario.keys.schema import scenario_schema

    print(scenario_schema(), end="")


@commands_app.command()
def init(
    file: Annotated[Path, typer.Argument(help="The scenario file to make.")],
    # An option takes one value, so the paths after the first of --from arrive as arguments.
    more_sources: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="PATH")] = None,
    county: Annotated[
        str | None, typer.Option(metavar="FIPS", help="A US county's code, such as 19099.")
    ] = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="PATH...", help="Its downloads: files or folders."),
    ] = None,
    year: Annotated[
        int | None,
        typer.Option(metavar="N", min=1969, max=2100, help="Their year. Default: the latest."),
    ] = None,
) -> None:
    """Write a commented starter scenario, or one for a real county."""
    from city_sim.cli.starting import write_county, write_starter

    if more_sources and not sources:
        raise InputError(f"init makes one file. To read {more_sources[0]}, put --from before it.")
    if county is None and not sources and year is None:
        write_starter(file)
    else:
        write_county(file, county, [*(sources or ()), *(more_sources or ())], year)
