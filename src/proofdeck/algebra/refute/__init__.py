"""The search for a counterexample, by evaluation. It owes nothing to sympy."""
