"""The commands that make many runs. Each imports its own work, so that --help loads little."""

from pathlib import Path
from typing import Annotated, Any

import typer

from city_sim.cli.arguments import AsJson, RuleFiles

studies_app = typer.Typer()

StudyName = Annotated[
    str, typer.Argument(metavar="STUDY", help="A TOML file, or a built-in study's name.")
]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Processes. Default: one a core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The study folder. Default: one in runs/.")
]
Resume = Annotated[bool, typer.Option("--resume", help="Make only the runs that DIR lacks.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier study in DIR.")]
BurnIn = Annotated[
    int | None,
    typer.Option(
        "--burn-in", metavar="MONTHS", min=0, help="Leave the first months out of the metrics."
    ),
]
FindingsAsJson = Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")]


def _code_and_burn_in(rule_files: list[Path] | None, burn_in: int | None) -> dict[str, Any]:
    """As keywords for `compare`, `sweep` or `calibrate`."""
    from city_sim.cli.own_code import code_from

    keywords = {} if burn_in is None else {"burn_in_months": burn_in}
    return (vars(code_from(rule_files)) if rule_files else {}) | keywords


@studies_app.command()
def compare(
    base: Annotated[
        str, typer.Argument(metavar="BASE", help="A TOML file, or a built-in scenario's name.")
    ],
    variants: Annotated[
        list[str], typer.Argument(metavar="VARIANT...", help="The scenarios to set against it.")
    ],
    seeds: Annotated[int, typer.Option(metavar="N", help="Run each on seeds 1 to N.")] = 10,
    years: Annotated[int | None, typer.Option(metavar="N", help="Run this many years.")] = None,
    months: Annotated[int | None, typer.Option(metavar="N", help="Run this many months.")] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Override a key in all. Repeatable."),
    ] = None,
    rule_files: RuleFiles = None,
    burn_in: BurnIn = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    resume: Resume = False,
    force: Force = False,
    as_json: FindingsAsJson = False,
) -> None:
    """Set variants against a base, with 95% intervals."""
    from city_sim.cli.options import as_overrides
    from city_sim.cli.studies import folders, output
    from city_sim.studies import comparison

    overrides = as_overrides(assignments, years=years, months=months)
    where: Any = {"jobs": jobs, "scheduler": scheduler, "resume": resume, "force": force}
    what = _code_and_burn_in(rule_files, burn_in)
    with (
        folders.comparison_folder(out, base, variants[0], reuse=resume or force) as out,
        output.stopping_plainly(),
    ):
        found = comparison.compare(
            base, *variants, seeds=seeds, overrides=overrides, out=out, **what, **where
        )
    output.show_comparison(found, out, as_json)


@studies_app.command()
def sweep(
    study: StudyName,
    rule_files: RuleFiles = None,
    burn_in: BurnIn = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    resume: Resume = False,
    force: Force = False,
    as_json: FindingsAsJson = False,
) -> None:
    """Run a scenario over many settings, or rank which matter most."""
    from city_sim.cli.studies import folders, output
    from city_sim.studies import sweeping

    out = out or folders.study_folder(study)
    what = _code_and_burn_in(rule_files, burn_in)
    with output.stopping_plainly():
        found = sweeping.sweep(
            study, jobs=jobs, scheduler=scheduler, out=out, resume=resume, force=force, **what
        )
    output.show_sweep(found, out, as_json)


@studies_app.command()
def calibrate(
    study: StudyName,
    rule_files: RuleFiles = None,
    burn_in: BurnIn = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = None,
    resume: Resume = False,
    force: Force = False,
    as_json: FindingsAsJson = False,
) -> None:
    """Fit parameters to your figures, or find the best setting."""
    from city_sim.cli.studies import folders, output
    from city_sim.studies import calibration

    out = out or folders.study_folder(study)
    what = _code_and_burn_in(rule_files, burn_in)
    with output.stopping_plainly():
        found = calibration.calibrate(
            study, jobs=jobs, scheduler=scheduler, out=out, resume=resume, force=force, **what
        )
    output.show_calibration(found, out, as_json)


@studies_app.command()
def validate(
    seeds: Annotated[int, typer.Option(metavar="N", min=2, max=1_000, help="How many seeds.")] = 8,
    first_seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**62, help="The first of them.")
    ] = 601,
    towns: Annotated[
        list[str] | None,
        typer.Option("--town", metavar="NAME", help="baseline or us_town. Default: both."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this topic, experiment or target."),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Override a params., policy. or rules. key."
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=256, help="Processes. Default: one a core."),
    ] = None,
    plot: Annotated[Path, typer.Option(metavar="FILE", help="Where to draw the chart.")] = Path(
        "runs/validation.png"
    ),
    as_json: AsJson = False,
) -> None:
    """Hold the model against published figures. It can take a quarter of an hour."""
    from city_sim.cli.studies.validating import run_validation

    chosen = range(first_seed, first_seed + seeds)
    run_validation(chosen, towns or [], only or [], assignments or [], jobs, plot, as_json)


@studies_app.command()
def switch_off(
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this rule or topic.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**62, help="The first seed.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Switch off each economic rule in turn, and show what changes."""
    from city_sim.cli.studies.switching_off import run_switch_off

    if not run_switch_off(only or [], seed, as_json):
        raise typer.Exit(1)
