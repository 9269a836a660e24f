"""The commands that make many runs."""

import typer

studies_app = typer.Typer()
