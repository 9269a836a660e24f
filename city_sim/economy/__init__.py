"""The money loop: households, companies, jobs, markets and the treasury."""
