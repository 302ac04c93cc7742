"""Each version of the add-on has a folder of its own, since Anki lets any replace its namesake."""

import re

_FIRST = "proofdeck"  # the folder of 0.2.0, which does not look for later ones
_PREFIX = "proof_deck_"  # sorts before that, so Anki loads it in time to turn that off


def folder_for(version: str) -> str:
    return _PREFIX + "_".join(re.findall(r"\d+", version))


def version_in(folder: str) -> tuple[int, ...]:
    """Empty for another add-on's."""
    if folder.startswith(_PREFIX):
        return tuple(map(int, re.findall(r"\d+", folder)))
    return (0,) if folder == _FIRST else ()
