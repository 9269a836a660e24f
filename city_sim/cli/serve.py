"""The serve command."""

import typer

serve_app = typer.Typer()
