"""Trips, and whom they fail to bring."""
