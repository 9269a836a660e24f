"""Puts the commands together, and runs one. Exit status: 0 done, 2 bad input, 1 anything else."""

import atexit
import gc
import io
import os
import re
import sys
import warnings
from typing import Annotated

import typer

from city_sim.cli.commands import commands_app
from city_sim.cli.compiling import compile_app
from city_sim.cli.plan.commands import plan_app
from city_sim.cli.plan.serve import serve_app
from city_sim.cli.reproducing import reproduce_app
from city_sim.cli.run.commands import run_app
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
app.add_typer(run_app)
app.add_typer(commands_app)
app.add_typer(studies_app)
app.add_typer(plan_app, name="plan")
app.add_typer(serve_app)
app.add_typer(reproduce_app)
app.add_typer(compile_app)

# At Python's usual 700, a short run keeps collecting what the imports have just made.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000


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


def _complain(message: str, error: Exception) -> None:
    """A message may quote a user's file, whose control characters must not steer the terminal."""
    text = "\n".join([message, *getattr(error, "__notes__", ())])
    print(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text), file=sys.stderr)


def _cause(error: Exception) -> str:
    """The system's refusals and the ledger's are no faults in the code, so need no class's name."""
    from city_sim.core.system.users_code import failure_text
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
