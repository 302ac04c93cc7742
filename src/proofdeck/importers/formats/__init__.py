"""One reader for each form that a deck can come in. Each adds its cards to a Harvest."""
