"""Reading, merging and validating scenarios and parameters."""
