"""The treasury, and what the city builds and runs."""
