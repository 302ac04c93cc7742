"""LaTeX to syntax trees. Nothing here knows what a symbol stands for."""
