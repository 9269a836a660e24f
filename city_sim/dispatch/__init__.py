"""Least-cost hourly dispatch of a portfolio, and the years of load and weather that it meets."""
