"""Tables of results, questions and reported figures."""
