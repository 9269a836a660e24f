"""Reads a folder of inputs for GenX, the capacity-planning model, as a year to dispatch."""
