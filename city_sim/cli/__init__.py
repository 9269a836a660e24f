"""The `city-sim` command."""
