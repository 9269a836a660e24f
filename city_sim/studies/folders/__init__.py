"""Study folders: storing runs and tables, and opening them again."""
