"""The reproduce command. Exit status: 0 the run repeats, 1 it does not, 2 it cannot be tried."""

import json
import sys
from dataclasses import asdict

import typer

from city_sim.cli.arguments import AsJson, RuleFiles, RunFolder

reproduce_app = typer.Typer()


@reproduce_app.command()
def reproduce(
    folder: RunFolder,
    rule_files: RuleFiles = None,
    as_json: AsJson = False,
) -> None:
    """Run a folder's scenario again, and say if every table repeats."""
    from city_sim.cli.own_code import code_from, used_by
    from city_sim.cli.printing import print_wrapped
    from city_sim.results.folders.reading import StoredRun
    from city_sim.simulation.research.reproducing import reproduce_run

    run = StoredRun(folder)
    code = used_by(run, code_from(rule_files))
    print("The run is being made again, which takes as long as it did.", file=sys.stderr)
    found = reproduce_run(run, code)
    if as_json:
        print(json.dumps({"repeats": found.repeats, **asdict(found)}, indent=2, default=str))
    else:
        for sentence in found.sentences():
            print_wrapped(sentence, indent=0, hang=0)
    if not found.repeats:
        raise typer.Exit(1)
