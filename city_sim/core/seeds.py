"""What a seed may be."""

LARGEST_SEED = 2**63 - 1
