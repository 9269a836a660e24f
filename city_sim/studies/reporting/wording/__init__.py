"""A study in words and small tables, for the terminal and the report alike."""
