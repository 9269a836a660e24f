"""A run's findings in words, and its report."""
