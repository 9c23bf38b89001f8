"""Reads, grouped by what they return."""
