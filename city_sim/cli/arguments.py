"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A TOML file, or a built-in scenario's name.")
]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a dotted scenario key. Repeatable."),
]
RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Force = Annotated[bool, typer.Option("--force", help="Replace an earlier result.")]
NewSeed = Annotated[int | None, typer.Option(metavar="N", help="Replace the seed.")]
RuleFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--rules", metavar="FILE.py", help="Run this file for its rules and subclasses. Repeatable."
    ),
]

# How to read an hourly file.
LoadColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The load's column or area.")]
LoadUnit = Annotated[
    str | None, typer.Option("--unit", metavar="UNIT", help="The load's, such as MW or kWh.")
]
TimeZone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="The clock to put the hours on.")
]
FileTimeZone = Annotated[
    str | None, typer.Option(metavar="ZONE", help="The clock that the file is written in.")
]
LoadYear = Annotated[
    int | None, typer.Option(metavar="N", min=1900, max=2199, help="Which year of the file.")
]
Spikes = Annotated[
    str | None, typer.Option(metavar="fill|keep", help="What to do with a spike in the load.")
]
