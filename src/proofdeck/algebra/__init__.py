"""LaTeX to a typed tree, then a counterexample or a proof. The only user of sympy."""
