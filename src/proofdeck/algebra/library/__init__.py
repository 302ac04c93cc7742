"""One record for each function, relation, matrix property, distribution and definition."""
