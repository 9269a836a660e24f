"""Finds the table in a file."""
