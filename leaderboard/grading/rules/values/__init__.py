"""Gold answers that are values, not words: numbers, formulas and code. Each is compared whole."""
