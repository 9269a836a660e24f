"""Selling, and the outside world that buys, builds and sets prices."""
