"""Reads and writes users' files, one way for every reader."""
