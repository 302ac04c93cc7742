"""What the address in a link or an image stands for."""

import html
import posixpath
import re
from collections.abc import Mapping
from urllib.parse import unquote

from proofdeck.diagnostics import Span
from proofdeck.model import MediaRequest

Links = Mapping[str, tuple[str, str]]  # a reference's address and title, by its label

_TITLE = r"""(?:\s++(?P<title>"[^"\n]{0,999}+"|'[^'\n]{0,999}+'))?+"""
_PLAIN = r"(?:\\.|[^\s()\\]|\((?:[^\s()]|\([^\s()]*+\))*+\))"
_ANGLED = r"<(?P<angled>[^<>\n]{0,2000}+)>"
_LINK_TARGET = re.compile(rf"\(\s*+(?:{_ANGLED}|(?P<plain>{_PLAIN}{{0,2000}}+)){_TITLE}\s*+\)")
# People leave the spaces of a file's name as they are, and in an image that is not ambiguous.
_IMAGE_TARGET = re.compile(
    rf"""\(\s*+(?:{_ANGLED}|(?P<plain>data:[^\s()]++|(?:{_PLAIN}|[ ](?![ "')])|\([^()\n]*+\))"""
    rf"""{{0,2000}}+)){_TITLE}\s*+\)"""
)
LABEL = re.compile(r"\[(?P<label>[^\[\]]{0,999}+)\]")
DEFINITION = re.compile(
    rf"^[ ]*+\[(?P<label>[^\[\]^][^\[\]]{{0,998}}+)\]:[ ]*+"
    rf"(?:{_ANGLED}|(?P<plain>(?=[^\s$]*[./])\S{{1,2000}}+)){_TITLE}[ ]*+(?:\n|\Z)",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"\\([ ()\[\]_*&#])")
_ENTITY = re.compile(r"&#?\w+;")
_AFTER_FILE_NAME = re.compile(r"(?<=\.\w{3})[?#][^./]*$|(?<=\.\w{4})[?#][^./]*$")


def label_key(label: str) -> str:
    return " ".join(label.casefold().split())


def target_of(found: re.Match[str]) -> tuple[str, str]:
    address = _ESCAPE.sub(r"\1", found["angled"] or found["plain"] or "")
    address = _ENTITY.sub(lambda entity: html.unescape(entity[0]), address)
    return address, html.unescape((found["title"] or '""')[1:-1])


def read_target(
    text: str, label: str, start: int, image: bool, links: Links
) -> tuple[str, str, int] | None:
    """The address, title and end of a link whose `[label]` ends just before `text[start]`."""
    if found := (_IMAGE_TARGET if image else _LINK_TARGET).match(text, start):
        return *target_of(found), found.end()
    if not links:
        return None
    if reference := LABEL.match(text, start):
        label, start = reference["label"] or label, reference.end()
    target = links.get(label_key(label))
    return (*target, start) if target else None


def is_remote(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def is_file_link(address: str) -> bool:
    return bool(re.fullmatch(r"[^:#]*(?:\.[a-zA-Z]{2,8}|/)(?:#.*)?|#.+", address))


def is_inline_image(address: str) -> bool:
    return address.startswith("data:image/")


def media_request(address: str, span: Span) -> MediaRequest:
    """As on GitHub, a path starts from the card's file, or with a slash, from the root."""
    path = unquote(_AFTER_FILE_NAME.sub("", address)).replace("\\", "/")
    path = (
        path.lstrip("/") if path[:1] == "/" else posixpath.join(posixpath.dirname(span.path), path)
    )
    path = posixpath.normpath(path)
    return MediaRequest("script" if path.lower().endswith(".py") else "file", path, span)
