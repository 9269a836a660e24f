"""What a rule is made of, and the built-in rules that are declared the same way."""
