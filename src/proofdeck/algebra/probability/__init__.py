"""Expectations, densities and distributions, lowered to sums and integrals."""
