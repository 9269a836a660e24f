"""Reads the rows' times, and puts them on one clock."""
