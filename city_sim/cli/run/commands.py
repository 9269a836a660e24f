"""The options of run and resume."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from city_sim.cli.arguments import (
    AsJson,
    Assignments,
    Force,
    NewSeed,
    RuleFiles,
    RunFolder,
    ScenarioName,
)

run_app = typer.Typer()

NoReport = Annotated[bool, typer.Option("--no-report", help="Leave out report.html.")]
CheckpointSeconds = Annotated[
    float, typer.Option("--checkpoint-every", metavar="SECONDS", min=0, help="How often to save.")
]


@run_app.command()
def run(
    scenario: ScenarioName,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The run folder. Default: a new one in runs/."),
    ] = None,
    seed: NewSeed = None,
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
    from city_sim.results.report.second_core import ReportDrawer

    loaded = with_options(scenario, assignments, seed=seed, years=years, months=months)
    with nullcontext() if no_report else ReportDrawer() as drawer:
        from city_sim.cli.own_code import code_from
        from city_sim.cli.run.running import RunOptions, run_scenario

        options = RunOptions(out, drawer, force, as_json, checkpoint_seconds, profile)
        run_scenario(loaded, code_from(rule_files), Path(scenario).stem, options)


@run_app.command()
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
    from city_sim.results.report.second_core import ReportDrawer

    with nullcontext() if no_report else ReportDrawer() as drawer:
        from city_sim.cli.own_code import code_from
        from city_sim.cli.run.running import RunOptions, resume_run

        options = RunOptions(out, drawer, force, as_json, checkpoint_seconds)
        resume_run(folder, code_from(rule_files), months, options)
