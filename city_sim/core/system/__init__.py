"""The process and its machine: Ctrl-C, more interpreters, ports, and where code and data lie."""
