"""Differences, intervals and sensitivity, over seeds."""
