"""A language model as a grader: its prompts, and how its replies are read."""
