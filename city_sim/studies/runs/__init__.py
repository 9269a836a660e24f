"""Making a study's runs, and measuring each."""
