"""Rules of pay, hours, health and the search for work."""
