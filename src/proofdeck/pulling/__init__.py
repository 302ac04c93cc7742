"""Brings edits that the author has made in Anki back into the Markdown."""
