"""The HTML elements and embedded media of one card."""

import re

from proofdeck.diagnostics import Span
from proofdeck.source import addresses, tags
from proofdeck.source.pieces import Embed, Findings, Tag, Verbatim


class Elements:
    """A tag without its partner is text, as in "the <b> tag", and so cannot break the card."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._open: dict[str, list[tuple[int, str]]] = {}  # each tag's piece and source, by name

    def is_open(self, name: str) -> bool:
        return bool(self._open.get(name))

    def in_code(self) -> bool:
        return bool(self._open) and (self.is_open("code") or self.is_open("pre"))

    def tag(self, tag: Tag, source: str, span: Span) -> str:
        """The placeholder for a harmless tag."""
        name, findings = tag.name.lstrip("/"), self._findings
        attributes = dict(tag.attributes)
        address = attributes.pop("src", "")
        if name in ("audio", "video"):
            # Anki plays a sound by a button of its own, so the element itself shows nothing.
            shown = self._paired(tag, Verbatim(""), "" if address else source)
            return shown + (self.embed(address, (), span) if address else "")
        if address:
            return self.embed(address, tuple(attributes.items()), span)
        if name in tags.MEDIA_TAGS:
            return findings.add(Verbatim(source))
        if name in tags.VOID_TAGS:
            return findings.add(Tag(name, tag.attributes))
        return self._paired(tag, tag if tag.name == name else Tag(tag.name), source)

    def embed(self, address: str, attributes: tuple[tuple[str, str], ...], span: Span) -> str:
        if not address or re.match(r"file:|[A-Za-z]:[/\\]", address):
            message = (
                "this picture's path leads out of the project"
                if address
                else "this picture has no path"
            )
            hint = "copy the file into the project, and give its path from this card's file"
            self._findings.report("missing-media", span, message, hint)
        elif addresses.is_remote(address):
            message = "this picture is not packed, so the card needs the network to show it"
            self._findings.report(
                "remote-media", span, message, "save it in the project", "warning"
            )
        elif not addresses.is_inline_image(address):
            return self._findings.add(Embed(addresses.media_request(address, span), attributes))
        return self._findings.add(Tag("img", (*attributes, ("src", address))))

    def end_side(self) -> None:
        if not self._open:
            return
        for name, opened in self._open.items():
            if name not in tags.OPTIONAL_END_TAGS:
                for index, source in opened:
                    self._findings.pieces[index] = Verbatim(source)
        self._open.clear()

    def _paired(self, tag: Tag, piece: Tag | Verbatim, source: str) -> str:
        opened = self._open.setdefault(tag.name.lstrip("/"), [])
        if not tag.name.startswith("/"):
            opened.append((len(self._findings.pieces), source))
        elif opened:
            opened.pop()
        else:
            piece = Verbatim(source)
        return self._findings.add(piece)
