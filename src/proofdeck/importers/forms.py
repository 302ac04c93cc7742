"""The forms that a source can have: their names after `--from`, and in messages."""

FORMS = {
    "apkg": "Anki package",
    "anki-text": "Anki text export",
    "crowdanki": "CrowdAnki",
    "ki": "ki",
    "table": "table",
    "records": "list of cards in JSON or YAML",
    "hashcards": "Q:/A:/C: Markdown",
    "obsidian": "Obsidian Spaced Repetition",
    "markdown-anki-decks": "markdown-anki-decks",
    "card-per-file": "one card to a file",
    "nested-list": "nested list",
    "fenced-divs": "Pandoc's fenced divs",
    "ankdown": "ankdown",
    "org-drill": "org-drill",
    "latex": "LaTeX notes",
    "text": "pasted text",
    "pattern": "your pattern",
}
OTHER_NAMES = {
    **dict.fromkeys(("colpkg", "anki"), "apkg"),
    **dict.fromkeys(("csv", "tsv", "xlsx", "quizlet"), "table"),
    **dict.fromkeys(("json", "jsonl", "yaml", "yml"), "records"),
    "org": "org-drill",
    "tex": "latex",
    **dict.fromkeys(("qa", "obsidian-to-anki"), "hashcards"),
}
