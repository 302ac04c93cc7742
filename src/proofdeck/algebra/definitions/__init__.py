"""Compares a definition on a card with the standard one of that name."""
