"""What a card says besides its formulas: values, definitions and what it asks."""
