"""Pages and reports that show a deck: the preview, the site, the diff and the sheet."""
