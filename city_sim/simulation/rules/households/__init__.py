"""Rules of owning a home, moving town and aid to the poor."""
