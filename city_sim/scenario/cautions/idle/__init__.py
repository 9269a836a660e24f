"""Inputs that will have no effect."""
