"""Validates settings against a pydantic model, and says what is wrong in the user's terms."""

from city_sim.files.validation.validating import validated

__all__ = ["validated"]
