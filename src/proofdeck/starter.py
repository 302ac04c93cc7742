"""Makes a new project from the files in proofdeck/template."""

import json
import os
import re
import secrets
from collections.abc import Container
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from proofdeck.config import CONFIG_FILE, CONTENT_FOLDER, config_text, deck_name
from proofdeck.diagnostics import UsageError
from proofdeck.project import find_root, is_card_file, open_project

TEMPLATE = Path(__file__).with_name("template")

_EXAMPLES = (f"{CONTENT_FOLDER}/", "media/")
_PUBLIC_HOST = re.compile(r"(?:[a-z0-9-]+\.)+(?!(?:local|localhost|internal|lan)$)[a-z]{2,}")
_URL_PATH = re.compile(r"[\w./~%-]+", re.ASCII)


def create_project(
    folder: Path, name: str | None, requirement: str | None
) -> tuple[list[str], list[str]]:
    """Returns the files that it wrote, and those that were there already and stay as they are."""
    real = Path(os.path.realpath(folder))
    _refuse_place_in_use(folder, real)
    name = deck_name(name or real.name) or "Deck"
    words = re.findall(r"[a-z0-9]+", name.lower())[:4] or ["deck"]
    contents = {
        _real_path(file): file.read_text(encoding="utf-8")
        for file in sorted(TEMPLATE.rglob("*"))
        if file.is_file()
    }
    if _has_own_cards(folder, contents):  # which the examples must not be mixed up with
        contents = {path: text for path, text in contents.items() if not path.startswith(_EXAMPLES)}
    # Random, so that two decks of one name never overwrite each other's cards in Anki.
    deck_id = "-".join((*words, secrets.token_hex(4)))
    contents["requirements.txt"] += f"{requirement}\n" if requirement else ""
    # Last, so that an interrupted start can be run again.
    contents[CONFIG_FILE] = config_text(deck_id, name) + contents.pop(CONFIG_FILE)
    kept = [path for path in contents if (folder / path).exists() or (folder / path).is_symlink()]
    written = [path for path in contents if path not in kept]
    for path in written:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("x", encoding="utf-8", newline="\n") as file:
            file.write(contents[path])
    return sorted(written), kept


def _refuse_place_in_use(folder: Path, real: Path) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise UsageError(f"{folder} is no folder; name a folder for the new project")
    if (folder / CONFIG_FILE).exists():
        raise UsageError(f"{folder} is already a project: it has a {CONFIG_FILE}")
    if outer := find_root(real):
        cards = outer / CONTENT_FOLDER if (outer / CONTENT_FOLDER).is_dir() else outer
        path = f"{real.relative_to(outer).as_posix()}/README.md"
        if real.is_relative_to(cards) and is_card_file(path):
            raise UsageError(
                f"{folder} lies among the cards of the project in {outer}, which would take the "
                "new files for its own; name a folder outside it"
            )
    elif folder.is_dir() and not (folder / CONTENT_FOLDER).is_dir():
        # Once there is a content/ folder, cards outside it are no longer part of the deck.
        for file in (folder / path for path in open_project(folder).files):
            if not file.stem.isupper():  # as README is
                raise UsageError(
                    f"{file} may hold cards, which a new project would leave out; move it into "
                    f"{folder / CONTENT_FOLDER} first, or name another folder"
                )


def _has_own_cards(folder: Path, template: Container[str]) -> bool:
    paths = (file.relative_to(folder).as_posix() for file in (folder / CONTENT_FOLDER).rglob("*"))
    return any(is_card_file(path) and path not in template for path in paths)


def _real_path(file: Path) -> str:
    """The template spells a leading dot as "dot-", lest git and packaging act on those files."""
    return re.sub(r"(?<![^/])dot-", ".", file.relative_to(TEMPLATE).as_posix())


def install_requirement() -> str | None:
    """A line for pip that installs this very version, if it came from a public git address.

    The name "proofdeck" alone would install whatever a package index has under that name.
    """
    try:
        origin = json.loads(metadata.distribution("proofdeck").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    address, version = urlsplit(origin.get("url", "")), origin.get("vcs_info", {})
    is_public = (
        version.get("vcs") == "git"
        and address.scheme == "https"
        and _PUBLIC_HOST.fullmatch(address.netloc.lower())  # so no user name, password or port
        and _URL_PATH.fullmatch(address.path)
        and not (address.query or origin.get("subdirectory"))
    )
    location = f"https://{address.netloc}{address.path}"
    return f"proofdeck @ git+{location}@{version['commit_id']}" if is_public else None
