"""Where updates come from: addresses and files."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from anki.httpclient import HttpClient

from ..merge.package import MAX_BYTES, Refusal

_REPOSITORY = re.compile(
    r"(?i:https://(?:www\.)?github\.com)/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/releases(?:/latest)?)?/?"
)
_NOT_PUBLIC = (
    ". The address may be mistyped, or the deck not released yet. If its repository is private,"
    " download deck.apkg in your browser, and import that"
)
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass
class Source:
    place: str
    is_file: bool
    seen: str = ""  # the version that was last taken: an ETag, or a file's time and size


def package_address(typed: str) -> str:
    """A GitHub repository stands for the package of its latest release. Raises Refusal."""
    address = typed.strip() if "://" in typed else f"https://{typed.strip()}"
    if found := _REPOSITORY.fullmatch(address):
        return f"https://github.com/{found[1]}/releases/latest/download/deck.apkg"
    _require_https(address)
    return address


def download(address: str, seen: str) -> tuple[bytes | None, str]:
    """The package and its version, or None if that is the one seen. Raises Refusal."""
    try:
        return _download(address, seen)
    except OSError as error:  # whose own words are for programmers
        host, is_tls = urlsplit(address).hostname, "SSL" in type(error).__name__
        cause = "its certificate cannot be trusted" if is_tls else "check your internet connection"
        raise Refusal(f"{host} cannot be reached; {cause}") from error


def _download(address: str, seen: str) -> tuple[bytes | None, str]:
    headers = {"If-None-Match": seen} if seen else {}
    with HttpClient() as client, client.get(address, headers) as response:
        for hop in (*response.history, response):
            _require_https(hop.url)
        if response.status_code == 304:
            return None, seen
        if not response.ok:
            advice = _NOT_PUBLIC * (response.status_code in (401, 403, 404))
            raise Refusal(f"the server answers “{response.status_code} {response.reason}”{advice}")
        data = bytearray()
        for chunk in response.iter_content(2**16):
            data += chunk
            if len(data) > MAX_BYTES:
                raise Refusal("the download is too large to be a deck")
        return bytes(data), response.headers.get("ETag", "")


def file_version(path: str) -> str:
    """Empty while the file is missing."""
    try:
        status = Path(path).stat()
    except OSError:
        return ""
    return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"


def _require_https(address: str) -> None:
    """Cards can hold scripts, so nobody on the way may be able to change them."""
    try:
        parts = urlsplit(address)
        is_local = parts.scheme == "http" and parts.hostname in _THIS_MACHINE
        is_safe = is_local or (parts.scheme == "https" and bool(parts.hostname))
    except ValueError:
        is_safe = False
    if not is_safe:
        raise Refusal(f"“{address}” is not an address that starts with https://")
