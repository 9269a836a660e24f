"""Companies, from a founder's venture to closure."""
