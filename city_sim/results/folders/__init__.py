"""Run folders, which are one whole run or are refused."""
