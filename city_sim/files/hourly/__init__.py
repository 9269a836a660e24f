"""Reads hourly data as it is downloaded. `reading.py` lists the steps."""
