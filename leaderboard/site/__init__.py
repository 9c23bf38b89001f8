"""The static site: the dashboard's blocks, written to files that need no server."""
