"""The grid by the day or the hour: supply, the ladder and trade."""
