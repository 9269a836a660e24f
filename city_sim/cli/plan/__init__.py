"""The planning game's commands."""
