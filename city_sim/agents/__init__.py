"""Mesa agents over the tables, and their powers of decision."""
