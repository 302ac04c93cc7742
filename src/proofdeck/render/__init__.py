"""Cards to the HTML of Anki's fields. The only user of markdown."""
