"""The commands and their options. Exit status: 0 done, 2 bad input, 1 anything else."""

import atexit
import gc
import io
import os
import re
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from city_sim.cli.arguments import (
    AsJson,
    Assignments,
    FileTimeZone,
    LoadColumn,
    LoadUnit,
    LoadYear,
    RuleFiles,
    RunFolder,
    ScenarioName,
    Spikes,
    TimeZone,
)
from city_sim.cli.compiling import compile_app
from city_sim.cli.plan.commands import plan_app
from city_sim.cli.plan.serve import serve_app
from city_sim.cli.reproducing import reproduce_app
from city_sim.cli.studies.commands import studies_app
from city_sim.core.errors import InputError
from city_sim.core.version import __version__

app = typer.Typer(
    help="Simulate a city's energy, households and firms.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(studies_app)
app.add_typer(plan_app, name="plan")
app.add_typer(serve_app)
app.add_typer(reproduce_app)
app.add_typer(compile_app)

# At Python's usual 700, a short run keeps collecting what the imports have just made.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000

NoReport = Annotated[bool, typer.Option("--no-report", help="Leave out report.html.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier result.")]
CheckpointSeconds = Annotated[
    float, typer.Option("--checkpoint-every", metavar="SECONDS", min=0, help="How often to save.")
]

# Each command imports its own work, so that --help loads next to nothing.


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"city_sim {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    scenario: ScenarioName,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run folder. Default: a new one in runs/."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Replace the seed.")] = None,
    years: Annotated[int | None, typer.Option(metavar="N", help="Run this many years.")] = None,
    months: Annotated[int | None, typer.Option(metavar="N", help="Run this many months.")] = None,
    assignments: Assignments = None,
    rule_files: RuleFiles = None,
    no_report: NoReport = False,
    force: Force = False,
    as_json: AsJson = False,
    checkpoint_seconds: CheckpointSeconds = 300,
    profile: Annotated[bool, typer.Option("--profile", help="Print each step's CPU time.")] = False,
) -> None:
    """Run a scenario, print a summary and write a run folder."""
    from city_sim.cli.options import with_options

    loaded = with_options(scenario, assignments, seed=seed, years=years, months=months)
    from city_sim.cli.own_code import code_from
    from city_sim.cli.running import RunOptions, run_scenario

    options = RunOptions(out, not no_report, force, as_json, checkpoint_seconds, profile)
    run_scenario(loaded, code_from(rule_files), Path(scenario).stem, options)


@app.command()
def resume(
    folder: RunFolder,
    months: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="How many more. Default: to the planned end."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR2", help="The folder for the whole history.")
    ] = None,
    rule_files: RuleFiles = None,
    no_report: NoReport = False,
    force: Force = False,
    as_json: AsJson = False,
    checkpoint_seconds: CheckpointSeconds = 300,
) -> None:
    """Go on from a run folder's checkpoint."""
    from city_sim.cli.own_code import code_from
    from city_sim.cli.running import RunOptions, resume_run

    options = RunOptions(out, not no_report, force, as_json, checkpoint_seconds)
    resume_run(folder, code_from(rule_files), months, options)


@app.command()
def view(
    scenario: ScenarioName,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Replace the seed.")] = None,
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
    from city_sim.core.serving import require_extra

    require_extra("view")
    loaded = with_options(scenario, assignments, seed=seed, years=years, months=months)
    from city_sim.cli.own_code import code_from
    from city_sim.cli.viewing import view_scenario

    view_scenario(loaded, code_from(rule_files), port, opens_browser=not no_browser)


@app.command()
def report(
    folder: RunFolder,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: in DIR.")] = None,
    force: Force = False,
) -> None:
    """Write a run's report.html from its tables."""
    from city_sim.cli.reading import write_report

    write_report(folder, out, force)


@app.command()
def explain(
    folder: RunFolder,
    kind: Annotated[str, typer.Argument(metavar="KIND", help="company or household.")],
    agent_id: Annotated[int, typer.Argument(metavar="ID", help="Its id in the tables.")],
    rule_files: RuleFiles = None,
) -> None:
    """Tell one company's or household's story."""
    from city_sim.cli.reading import print_story

    print_story(folder, kind, agent_id, rule_files)


@app.command()
def hours(
    folder: RunFolder,
    kind: Annotated[str, typer.Argument(metavar="KIND", help="company or household.")],
    agent_id: Annotated[int, typer.Argument(metavar="ID", help="Its id in the tables.")],
    year: Annotated[int | None, typer.Option(help="Keep only this calendar year.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: KIND-ID.csv.")] = None,
    force: Force = False,
    rule_files: RuleFiles = None,
) -> None:
    """Write one customer's metered hours, as a load file that bill can price."""
    from city_sim.cli.reading import write_hours

    write_hours(folder, kind, agent_id, year, out, force, rule_files)


@app.command()
def export(
    folder: RunFolder,
    file_format: Annotated[str, typer.Option("--format", metavar="FORMAT", help="csv.")] = "csv",
    out: Annotated[Path | None, typer.Option(metavar="DIR2", help="Default: DIR/csv.")] = None,
    force: Force = False,
) -> None:
    """Write a run's tables for a spreadsheet."""
    from city_sim.cli.reading import export_tables

    export_tables(folder, file_format, out, force)


@app.command()
def check(
    scenario: ScenarioName,
    assignments: Assignments = None,
    rule_files: RuleFiles = None,
    full: Annotated[bool, typer.Option("--full", help="Shorten nothing of a profile.")] = False,
) -> None:
    """Validate a scenario, say what it changes from the defaults, and balance any profile."""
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


@app.command()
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


@app.command()
def scenarios() -> None:
    """List the built-in scenarios."""
    from city_sim.cli.browsing import print_scenarios

    print_scenarios()


@app.command()
def params(
    word: Annotated[str, typer.Argument(help="Part of a name or a description.")] = "",
) -> None:
    """List the parameters, or look some up in full."""
    from city_sim.cli.browsing import print_parameters

    print_parameters(word)


@app.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for an editor."""
    from city_sim.scenario.keys.schema import scenario_schema

    print(scenario_schema(), end="")


@app.command()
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


def _complain(message: str, error: Exception) -> None:
    """A message may quote a user's file, whose control characters must not steer the terminal."""
    text = "\n".join([message, *getattr(error, "__notes__", ())])
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text), file=sys.stderr)


def _cause(error: Exception) -> str:
    """The system's refusals and the ledger's are no faults in the code, so need no class's name."""
    from city_sim.core.users_code import failure_text
    from city_sim.files.writing import in_plain_words

    if isinstance(error, OSError):
        return in_plain_words(error)
    return str(error) if isinstance(error, OverflowError) else failure_text(error)


def _plain_warning(message: Warning | str, *_: object, **__: object) -> str:
    return f"Warning: {message}\n"


def main() -> None:
    if not os.environ.get("CITY_SIM_DEBUG"):
        warnings.formatwarning = _plain_warning  # a user needs no source file and line
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # nothing is gained by collecting on the way out
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a narrow encoding must not lose the summary
    try:
        app(prog_name="city-sim")
    except InputError as error:
        _complain(f"Error: {error}", error)
        sys.exit(2)
    except Exception as error:
        if os.environ.get("CITY_SIM_DEBUG"):
            raise
        _complain(f"Failed: {_cause(error)}", error)
        if not isinstance(error, OSError | OverflowError):
            print("Set CITY_SIM_DEBUG=1 to see the traceback.", file=sys.stderr)
        sys.exit(1)
