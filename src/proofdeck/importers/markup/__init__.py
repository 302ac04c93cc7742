"""HTML, plain text and other dialects of Markdown, as the Markdown of a card."""
