"""Proofs for all values and dimensions. The only user of sympy."""
