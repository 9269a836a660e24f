"""Boards: their settings, their files and their hourly forecasts."""
