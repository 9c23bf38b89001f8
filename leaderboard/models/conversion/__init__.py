"""Whether a multiple-choice question can be asked without its choices."""
