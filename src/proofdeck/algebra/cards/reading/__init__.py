"""A card as its formulas, its words and its premises, read once."""
