"""Each result table's columns, and how a month of it is read from the town."""
