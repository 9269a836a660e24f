"""Rules of what companies charge, and of who buys from whom."""
