"""Households: spending, housing, births and deaths, arriving and leaving."""
