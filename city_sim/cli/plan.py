"""The planning game's commands."""

import typer

plan_app = typer.Typer(help="Play the five-stage grid-planning game.")
