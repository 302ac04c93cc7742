"""Pages and reports that show a deck: the preview, the site, the diff and the sheet."""

# The one error that says nothing against the deck: it only lacks --allow-scripts.
SCRIPT_NOT_RUN = "scripts-not-allowed"
