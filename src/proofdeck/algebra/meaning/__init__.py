"""Syntax trees to typed terms, by the declarations and premises of a card."""
