"""Files to cards: front matter, blocks, inline pieces and ids."""
