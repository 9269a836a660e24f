"""Looking at a portfolio or a finished game: risk, debriefs, charts and marks."""
