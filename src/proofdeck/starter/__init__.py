"""Makes a new project from the files in proofdeck/template."""

import os
import re
import secrets
import sys
from collections.abc import Container
from pathlib import Path

from proofdeck.config import CONFIG_FILE, CONTENT_FOLDER, config_text, deck_name
from proofdeck.diagnostics import UsageError
from proofdeck.files import decode, replacing
from proofdeck.project import find_root, is_card_file, open_project
from proofdeck.starter.installation import name_in, this_installation

TEMPLATE = Path(__file__).parents[1] / "template"

_EXAMPLES = (f"{CONTENT_FOLDER}/", "media/")
_REQUIREMENTS = "requirements.txt"
_WORKFLOW = ".github/workflows/deck.yml"


def create_project(folder: Path, name: str | None) -> tuple[list[str], list[str]]:
    """Returns the files that it wrote, and those that were there already and stay as they are."""
    real = Path(os.path.realpath(folder))
    _refuse_place_in_use(folder, real)
    name = deck_name(name or real.name) or "Deck"
    words = re.findall(r"[a-z0-9]+", name.lower())[:4] or ["deck"]
    contents = _template()
    contents |= _for_github(contents[_REQUIREMENTS])
    if _has_own_cards(folder, contents):  # which the examples must not be mixed up with
        contents = {path: data for path, data in contents.items() if not path.startswith(_EXAMPLES)}
    # Random, so that two decks of one name never overwrite each other's cards in Anki.
    deck_id = "-".join((*words, secrets.token_hex(4)))
    # Last, so that an interrupted start can be run again.
    contents[CONFIG_FILE] = config_text(deck_id, name).encode() + contents.pop(CONFIG_FILE)
    kept = [path for path in contents if (folder / path).exists() or (folder / path).is_symlink()]
    written = [path for path in contents if path not in kept]
    for path in written:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("xb") as file:
            file.write(contents[path])
    return sorted(written), kept


def upgrade_project(folder: Path) -> list[str]:
    """Returns the files that it wrote or removed. The workflow that it replaces stays beside it."""
    if not (folder / CONFIG_FILE).is_file():
        raise UsageError(f"{folder} is no project: it has no {CONFIG_FILE}")

    def held(path: str) -> bytes:
        if not Path(os.path.realpath(folder / path)).is_relative_to(os.path.realpath(folder)):
            raise UsageError(f"{folder / path} leads out of the project")
        return (folder / path).read_bytes() if (folder / path).is_file() else b""

    contents = _for_github(held(_REQUIREMENTS) or _template()[_REQUIREMENTS])
    if held(_WORKFLOW) not in (b"", contents[_WORKFLOW]):
        contents = {f"{_WORKFLOW}.old": held(_WORKFLOW)} | contents
    changed = [path for path, data in contents.items() if held(path) != data]
    wheels = (f"tools/{file.name}" for file in folder.glob("tools/proofdeck-[0-9]*.whl"))
    outdated = [path for path in wheels if path not in contents and held(path)]
    for path in changed:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / path) as file:
            file.write(contents[path])
    for path in outdated:
        (folder / path).unlink()
    return sorted(changed + outdated)


def _template() -> dict[str, bytes]:
    files = filter(Path.is_file, sorted(TEMPLATE.rglob("*")))
    return {_real_path(file): file.read_text(encoding="utf-8").encode() for file in files}


def _for_github(requirements: bytes) -> dict[str, bytes]:
    """The workflow runs on this Python, for which the fixed versions are known to exist."""
    lines, files = this_installation()
    own = (
        one for one in decode(requirements, _REQUIREMENTS).splitlines() if name_in(one) not in lines
    )
    listed = "".join(f"{line}\n" for line in (*own, *lines.values()))
    python = b"%d.%d" % sys.version_info[:2]
    workflow = re.sub(rb'(?<=python-version: ")[\d.]+', python, _template()[_WORKFLOW])
    return files | {_REQUIREMENTS: listed.encode(), _WORKFLOW: workflow}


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
