"""What happens before the first day: the town is described, built, staffed and powered."""
