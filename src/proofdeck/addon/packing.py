"""Makes the file that Anki installs. The same proofdeck always gives the same bytes."""

import json
import zipfile
from importlib import metadata
from pathlib import Path
from typing import BinaryIO

from proofdeck import __version__
from proofdeck.addon.versions import folder_for

_START = "from .addon.starting import start\n\nstart()\n"
_MANIFEST = {
    "package": folder_for(__version__),
    "name": "proofdeck",
    "human_version": __version__,
    "min_point_version": 250900,
}


def write_addon(file: BinaryIO) -> None:
    entries = {"__init__.py": _START, "manifest.json": json.dumps(_MANIFEST)}
    entries["LICENSE"] = metadata.distribution("proofdeck").read_text("licenses/LICENSE") or ""
    here = Path(__file__)
    for folder in (here.parent, here.parents[1] / "merge"):
        for source in sorted(folder.iterdir()):
            if source.suffix in (".py", ".css", ".js") and source != here:
                entries[f"{folder.name}/{source.name}"] = source.read_text(encoding="utf-8")
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
