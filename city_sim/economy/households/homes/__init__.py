"""Renting, owning, and moving house."""
