"""Gives each formula of a card its verdict. Loads the algebra only on a cache miss."""
