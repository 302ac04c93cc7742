"""Other decks to proofdeck projects: one reader a format, and one Markdown writer."""
