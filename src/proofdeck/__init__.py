"""Builds Anki decks from Markdown and LaTeX, and checks their formulas."""

__version__ = "0.1.0"
