"""What texts, formulas and code share: their letters, words and lines as nodes, and how all are drawn."""
