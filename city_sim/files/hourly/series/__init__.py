"""Chooses the series in a table, and reads their numbers."""
