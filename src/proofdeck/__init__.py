"""Builds Anki decks from Markdown and LaTeX, and checks their formulas."""

__version__ = "0.2.0"
