"""Limits on the sources, far above what real decks hold. docs/limits.md lists them for users."""

from proofdeck.diagnostics import Diagnostic, Span

FILE_BYTES = 32 * 2**20
FILE_CARDS = 200_000
CARD_CHARACTERS = 100_000  # also fewer than the placeholders that source.pieces has
SETTINGS_CHARACTERS = 100_000  # deck.toml, and a file's front matter
MEDIA_BYTES = 100 * 2**20  # the most that AnkiWeb syncs
NESTING = 32  # lists in lists, quotes in quotes, blanks in blanks, decks in decks
FOLDER_DEPTH = 100
SETTINGS_KEY_PARTS = 50  # of a dotted key in deck.toml
BLANK_NESTING = 10  # Anki shows deeper blanks as text
DRILL_VARIANTS = 100
DRILL_SECONDS = 20
TAGS = 200  # in front matter
TABLE_COLUMNS = 100
ERRORS_OVER_LIMITS = 3  # in one file, after which it is not read further
CLOZE_NUMBER = 500  # Anki makes no card for a higher one


def exceeded(span: Span, what: str, limit: int, unit: str, hint: str) -> Diagnostic:
    return Diagnostic("limit", span, f"{what} is over the limit of {limit:,} {unit}", hint)
