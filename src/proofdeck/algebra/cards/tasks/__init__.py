"""What a question asks, and whether a result is that."""
