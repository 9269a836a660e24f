"""What buildings draw, the weather, meters and bills. `grid` supplies them."""
