"""For those who edit a deck: the preview, the diff, and the start of a new project."""

# The one error that says nothing against the deck: it only lacks --allow-scripts.
SCRIPT_NOT_RUN = "scripts-not-allowed"
