"""Terms, goals, proofs and results: the values that the other parts exchange."""
