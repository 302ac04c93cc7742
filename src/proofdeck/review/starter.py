"""Makes a new project from the files in proofdeck/template."""

import json
import re
import secrets
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from proofdeck.config import CONFIG_FILE, CONTENT_FOLDER, config_text, deck_name
from proofdeck.diagnostics import UsageError
from proofdeck.project import find_root, open_project

TEMPLATE = Path(__file__).parents[1] / "template"

_PUBLIC_HOST = re.compile(r"(?:[a-z0-9-]+\.)+(?!(?:local|localhost|internal|lan)$)[a-z]{2,}")
_URL_PATH = re.compile(r"[\w./~%-]+", re.ASCII)


def create_project(
    folder: Path, name: str | None, requirement: str | None
) -> tuple[list[str], list[str]]:
    """Returns the files that it wrote, and those that were there already and stay as they are."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; name a folder for the new project")
    if (folder / CONFIG_FILE).exists():
        raise UsageError(f"{folder} is already a project: it has a {CONFIG_FILE}")
    if own_cards := _own_cards(folder):
        # Once there is a content/ folder, cards outside it are no longer part of the deck.
        raise UsageError(
            f"{own_cards} may hold cards, which a new project would leave out; move it into "
            f"{folder / CONTENT_FOLDER} first, or name another folder"
        )
    name = deck_name(name or folder.resolve().name) or "Deck"
    words = re.findall(r"[a-z0-9]+", name.lower())[:4] or ["deck"]
    contents = {
        _real_path(file): file.read_text(encoding="utf-8")
        for file in sorted(TEMPLATE.rglob("*"))
        if file.is_file()
    }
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


def _own_cards(folder: Path) -> Path | None:
    if not folder.is_dir() or (folder / CONTENT_FOLDER).is_dir() or find_root(folder.resolve()):
        return None
    files = (folder / path for path in open_project(folder).files)
    return next((file for file in files if not file.stem.isupper()), None)  # as README is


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
