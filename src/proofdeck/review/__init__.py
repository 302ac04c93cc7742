"""What a reviewer looks at: the preview and the diff."""
