"""The `rules` grader: it finds a reply's answer and compares it with the gold answer, with no model."""
