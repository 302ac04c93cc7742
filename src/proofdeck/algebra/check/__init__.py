"""Verdicts: of a formula, from those of its chains and their steps."""
