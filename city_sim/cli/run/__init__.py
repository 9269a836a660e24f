"""The run and resume commands."""
