"""A comparison as text, for a terminal or a pull request."""
