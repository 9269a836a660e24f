"""A study's charts, sentences and report."""
