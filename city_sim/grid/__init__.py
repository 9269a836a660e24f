"""The daily power grid: demand, supply, the ladder, trade and the award."""
