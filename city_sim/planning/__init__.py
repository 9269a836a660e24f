"""The five-stage grid-planning game."""
