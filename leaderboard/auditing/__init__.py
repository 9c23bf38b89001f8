"""Checks of a benchmark's own evidence. Each is a file of `checks/`: it takes `Evidence` and returns findings."""
