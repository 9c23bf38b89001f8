"""Bytes into text and values: compression, archives, encodings, CSV, JSON and workbooks."""
