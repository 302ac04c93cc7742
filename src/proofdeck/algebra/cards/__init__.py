"""Judges a whole card: what it supposes, what it asks, and which of its formulas claim anything."""
