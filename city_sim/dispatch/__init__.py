"""Hourly resources, profiles, storage and least-cost dispatch."""
