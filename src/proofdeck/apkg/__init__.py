"""Anki's package format: note types, writing and reading. The only user of genanki."""
