"""What is run to measure the targets. Each file of targets has one here of the same name."""
