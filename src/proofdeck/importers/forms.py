"""The forms that a source can have: their names after `--from`, and in messages."""

FORMS = {
    "apkg": "Anki package",
    "anki-text": "Anki text export",
    "table": "table",
    "hashcards": "Q:/A:/C: Markdown",
    "obsidian": "Obsidian Spaced Repetition",
    "markdown-anki-decks": "markdown-anki-decks",
    "text": "pasted text",
}
OTHER_NAMES = {
    **dict.fromkeys(("colpkg", "anki"), "apkg"),
    **dict.fromkeys(("csv", "tsv", "xlsx", "quizlet"), "table"),
    **dict.fromkeys(("qa", "obsidian-to-anki"), "hashcards"),
}
