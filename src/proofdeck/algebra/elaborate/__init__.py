"""Syntax to typed terms, in a context that no longer changes."""
