"""What a workflow needs to install this very proofdeck, with the libraries that it runs on here."""

import base64
import hashlib
import io
import json
import re
import zipfile
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_PUBLIC_HOST = re.compile(r"(?:[a-z0-9-]+\.)+(?!(?:local|localhost|internal|lan)$)[a-z]{2,}")
_URL_PATH = re.compile(r"[\w./~%-]+", re.ASCII)
_RUNNER = {
    "os_name": "posix",
    "sys_platform": "linux",
    "platform_system": "Linux",
    "platform_machine": "x86_64",
    "extra": "",
}
_WHEEL = "Wheel-Version: 1.0\nGenerator: proofdeck\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class Installation(NamedTuple):
    lines: dict[str, str]  # for requirements.txt, by the name of what each installs
    files: dict[str, bytes]  # that they refer to, by path


def this_installation() -> Installation:
    """The name "proofdeck" alone would install whatever a package index has under that name."""
    ours = metadata.distribution("proofdeck")
    if address := _public_address(ours):
        return Installation({"proofdeck": f"proofdeck @ {address}"} | _pins(ours), {})
    path = f"tools/proofdeck-{ours.version}-py3-none-any.whl"
    return Installation({"proofdeck": f"./{path}"} | _pins(ours), {path: _wheel(ours)})


def name_in(line: str) -> str:
    """Of what a line of requirements.txt installs. Empty for a comment or an option."""
    if re.match(r"\s*(?:\./|git\+|https://)(?:\S*/)?proofdeck(?:-\d|[@\s]|\.git|$)", line):
        return "proofdeck"
    return canonicalize_name(found[1]) if (found := re.match(r"\s*(\w[\w.-]*)", line)) else ""


def _public_address(ours: metadata.Distribution) -> str | None:
    origin = json.loads(ours.read_text("direct_url.json") or "{}")
    address, version = urlsplit(origin.get("url", "")), origin.get("vcs_info", {})
    is_public = (
        version.get("vcs") == "git"
        and address.scheme == "https"
        and _PUBLIC_HOST.fullmatch(address.netloc.lower())  # so no user name, password or port
        and _URL_PATH.fullmatch(address.path)
        and not (address.query or origin.get("subdirectory"))
    )
    location = f"https://{address.netloc}{address.path}"
    return f"git+{location}@{version['commit_id']}" if is_public else None


def _pins(ours: metadata.Distribution) -> dict[str, str]:
    """One that only the runner's system needs is not installed here, and stays open."""
    pins: dict[str, str] = {}
    waiting = [ours]
    while waiting:
        for needed in map(Requirement, waiting.pop().requires or ()):
            name = canonicalize_name(needed.name)
            if name not in pins and (not needed.marker or needed.marker.evaluate(_RUNNER)):
                for found in list(metadata.distributions(name=name))[:1]:
                    pins[name] = f"{name}=={found.version.partition('+')[0]}"
                    waiting.append(found)
    return dict(sorted(pins.items()))


def _wheel(ours: metadata.Distribution) -> bytes:
    """From the installed files, since the folder that they came from may be gone."""
    package, about = Path(__file__).parents[1], f"proofdeck-{ours.version}.dist-info"
    entries = {
        file.relative_to(package.parent).as_posix(): file.read_bytes()
        for file in sorted(package.rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts
    }
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        entries[f"{about}/{name}"] = (ours.read_text(name) or "").encode()
    entries[f"{about}/WHEEL"] = _WHEEL.encode()
    rows = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in entries.items()]
    entries[f"{about}/RECORD"] = "".join([*rows, f"{about}/RECORD,,\n"]).encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
