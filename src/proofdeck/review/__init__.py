"""What a reviewer looks at: the preview and the diff."""

# The one error that says nothing against the deck: it only lacks --allow-scripts.
SCRIPT_NOT_RUN = "scripts-not-allowed"
