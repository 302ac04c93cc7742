"""Card files to notes: read, validated and rendered, through the cache."""
