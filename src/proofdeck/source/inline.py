"""The one scanner for code, formulas, blanks, HTML, links and images within a card's text."""

import html
import html.entities
import re

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, Severity, Span
from proofdeck.source import addresses, blanks, tags
from proofdeck.source.delimiters import FORMULA_OPENER, Delimiters, closer_of
from proofdeck.source.pieces import (
    FIRST_PLACEHOLDER,
    PLACEHOLDERS,
    BlankEdge,
    Code,
    Embed,
    Math,
    Piece,
    Tag,
    Verbatim,
    index_of,
    plain_text,
)
from proofdeck.tex.formula import Blank
from proofdeck.tex.macros import definition_end

_MAY_HOLD_PIECES = re.compile(rf"[\\`$<&\[{{}}\n{PLACEHOLDERS}]|://|::|www\.")
_TOKEN = re.compile(
    rf"""(?=[\\`$<&!\[\]{{}}:\nhw{PLACEHOLDERS}])(?:
        (?P<formula>{FORMULA_OPENER}) | (?P<dollar>\$) | (?P<code>`+)
      | (?P<escape>\\[!-/:-@\[-`{{-~\n]) | (?P<command>\\) | (?P<newline>\n[ \t]*)
      | (?P<blank>{blanks.OPENER}) | (?P<near_blank>\{{\{{\s?[cC]\s?[0-9]+\s?:)
      | (?P<brace>[{{}}]) | (?P<hint>::)
      | (?P<bracket>!?\[) | (?P<link>\]) | (?P<angle><) | (?P<entity>&\#?\w{{1,32}};)
      | (?P<address>(?<![\w/])(?:https?://|www\.)\w(?:(?!::)[^\s<>{{}}`"\[\]|])*+)
      | (?P<private>[{PLACEHOLDERS}])
    )""",
    re.VERBOSE,
)
_AUTOLINK = re.compile(r"<((?:https?://|mailto:)[^\s<>]++|[-\w.+]++@[-\w]++(?:\.[-\w]++)++)>")
_LOOKS_LIKE_TEX = re.compile(r"\\[a-zA-Z]{2}|[\w)}][\^_][\w{]")
_TEX_COMMAND = re.compile(r"\\[a-z]{2,}[ _^{]|[\w)}]\^[\w{]")


class _OpenBlank:
    def __init__(self, span: Span) -> None:
        self.span = span
        self.braces = 0
        self.hint: int | None = None  # the piece that starts the hint


class InlineScanner:
    """Scans the texts of one card. Blanks and HTML elements may span several of them."""

    def __init__(self, links: addresses.Links) -> None:
        self.pieces: list[Piece] = []
        self.problems: list[Diagnostic] = []
        self.comments: list[tuple[str, Span]] = []
        self.definitions: list[str] = []  # \newcommand and its like, typed outside any formula
        self.blanks: list[tuple[tuple[int, ...], Span]] = []  # the numbers of each
        self._links = links
        self._open_blanks: list[_OpenBlank] = []
        self._open_tags: dict[str, list[tuple[int, str]]] = {}  # piece and source, by name

    def add(self, piece: Piece) -> str:
        self.pieces.append(piece)
        return chr(FIRST_PLACEHOLDER + len(self.pieces) - 1)

    def scan(self, text: str, origin: Span) -> str:
        """The text with a placeholder for each piece. `origin` is the place of its start."""
        if not _MAY_HOLD_PIECES.search(text):
            return text.strip()
        self._text, self._delimiters = text, Delimiters(text)
        self._origin = origin
        self._last_place = (0, origin)
        self._out: list[str] = []
        self._brackets: list[tuple[int, re.Match[str]]] = []
        self._comment_may_close = True
        position = 0
        while token := _TOKEN.search(text, position):
            self._out.append(text[position : token.start()])
            position = getattr(self, f"_read_{token.lastgroup}")(token)
        self._out.append(text[position:])
        return "".join(self._out).strip()

    def end_side(self) -> None:
        """Nothing stays open from one side of a card to the next."""
        for blank in self._open_blanks[:1]:
            self._report_unclosed(blank.span)
        self._open_blanks.clear()
        for name, opened in self._open_tags.items():
            if name not in tags.OPTIONAL_END_TAGS:
                for index, source in opened:
                    self.pieces[index] = Verbatim(source)
        self._open_tags.clear()

    def code(self, text: str, language: str | None, origin: Span) -> str:
        found: tuple[Blank, ...] = ()
        if "{{c" in text:
            found = self._note_blanks(blanks.blanks_in_code(text, language or ""), text, origin)
        return self.add(Code(text, found, language))

    def math(self, text: str, display: bool, origin: Span) -> str:
        source = text.strip()
        if source.endswith("\\") and len(source) < len(text.lstrip()):
            source += " "  # it may be the command for a space
        span = origin.advanced(text, len(text) - len(text.lstrip()))
        found: tuple[Blank, ...] = ()
        if "{{c" in source:
            found = self._note_blanks(blanks.blanks_in_tex(source), source, span)
        return self.add(Math(source, found, display, span))

    def report(
        self, code: str, span: Span, message: str, hint: str, severity: Severity = "error"
    ) -> None:
        self.problems.append(Diagnostic(code, span, message, hint, severity))

    # Each reader takes a token, writes what stands for it, and returns where to go on.

    def _read_formula(self, token: re.Match[str]) -> int:
        opener, start = token[0], token.end()
        end = -1 if self._in_code_tag() else self._delimiters.formula_end(opener, start)
        if end < 0 or not self._text[start:end].strip():
            return self._read_unclosed_formula(token, closed=end >= 0)
        after = end + len(closer_of(opener))
        if opener.startswith("\\begin"):
            start, end = token.start(), after
        self._out.append(self.math(self._text[start:end], opener != "\\(", self._place(start)))
        return after

    def _read_unclosed_formula(self, token: re.Match[str], closed: bool) -> int:
        opener, text = token[0], self._text
        rest = text[token.end() : token.end() + 200]
        alone = not text[max(0, token.start() - 9) : token.start()].strip() and rest[:1] == "\n"
        meant = alone or opener.startswith("\\begin") or _LOOKS_LIKE_TEX.search(rest)
        if meant and not closed and not self._in_code_tag():
            hint = f"end it with `{closer_of(opener)}`, or put it in backticks if it is text"
            self.report(
                "unclosed-formula", self._place(token.start()), "this formula is never closed", hint
            )
        return self._verbatim(opener[1] if opener in ("\\(", "\\[") else opener, token.end())

    def _read_dollar(self, token: re.Match[str]) -> int:
        text, start = self._text, token.end()
        if text.startswith("`", start):  # GitHub's $`…`$
            end = self._delimiters.code_end("`", start + 1)
            if end > start + 1 and text.startswith("$", end + 1):
                self._out.append(self.math(text[start + 1 : end], False, self._place(start + 1)))
                return end + 2
        if self._in_code_tag():
            return self._keep(token)
        end = self._delimiters.dollar_end(start)
        if end >= 0:
            self._out.append(self.math(text[start:end], False, self._place(start)))
            return end + 1
        stop = self._delimiters.next_dollar(start)
        if _TEX_COMMAND.search(text[start : start + 80 if stop < 0 else stop].split("`")[0]):
            self.report(
                "stray-dollar",
                self._place(token.start()),
                "this `$` starts no formula, so the TeX after it is shown as typed",
                r"close it (spaces inside both dollars or neither, no digit after), or write \$",
                "warning",
            )
        return self._keep(token)

    def _read_code(self, token: re.Match[str]) -> int:
        start = token.end()
        end = self._delimiters.code_end(token[0], start)
        if end < 0:
            return self._keep(token)
        code = re.sub(r"\n[ \t]*", " ", self._text[start:end])
        if code[0] == code[-1] == " " and code.strip():
            code, start = code[1:-1], start + 1
        self._out.append(self.code(code, None, self._place(start)))
        return end + len(token[0])

    def _read_escape(self, token: re.Match[str]) -> int:
        if token[0] == "\\\n":
            self._out.append(self.add(Tag("br")))
            return token.end() - 1
        return self._verbatim(token[0][1], token.end())

    def _read_command(self, token: re.Match[str]) -> int:
        end = None if self._in_code_tag() else definition_end(self._text, token.start())
        if end is None:
            return self._keep(token)
        self.definitions.append(self._text[token.start() : end])
        return end

    def _read_newline(self, token: re.Match[str]) -> int:
        if self._open_tags.get("pre"):
            return self._verbatim(token[0], token.end())
        hard = self._text.endswith("  ", 0, token.start()) and token.end() < len(self._text)
        self._out[-1] = self._out[-1].rstrip(" ")
        self._out.append(self.add(Tag("br")) + "\n" if hard else "\n")
        return token.end()

    def _read_blank(self, token: re.Match[str]) -> int:
        span, opened = self._place(token.start()), self._open_blanks
        if len(opened) == limits.NESTING:
            return self._verbatim(token[0], token.end())  # the outer ones cannot all be closed
        if opened and (hint := opened[-1].hint) is not None:
            self.pieces[hint], opened[-1].hint = Verbatim("::"), None  # a hint holds no blanks
        self.blanks.append((blanks.numbers_of(token), span))
        opened.append(_OpenBlank(span))
        self._out.append(self.add(BlankEdge(token[0])))
        return token.end()

    def _read_near_blank(self, token: re.Match[str]) -> int:
        message = "this looks like a blank but is none, so its text is always shown"
        hint = "write it as {{c1::text}}: a small c, two colons and no spaces"
        self.report("blank", self._place(token.start()), message, hint, "warning")
        return self._keep(token)

    def _read_brace(self, token: re.Match[str]) -> int:
        if self._open_blanks:
            blank = self._open_blanks[-1]
            if not blank.braces and self._text.startswith("}}", token.start()):
                self._open_blanks.pop()
                self._out.append(self.add(BlankEdge("}}")))
                return token.end() + 1
            blank.braces = max(0, blank.braces + (1 if token[0] == "{" else -1))
        return self._keep(token)

    def _read_hint(self, token: re.Match[str]) -> int:
        blank = self._open_blanks[-1] if self._open_blanks else None
        if not blank or blank.hint is not None or blank.braces:
            return self._keep(token)
        blank.hint = len(self.pieces)
        self._out.append(self.add(BlankEdge("::")))
        return token.end()

    def _read_bracket(self, token: re.Match[str]) -> int:
        self._brackets.append((len(self._out), token))
        return self._keep(token)

    def _read_link(self, token: re.Match[str]) -> int:
        if not self._brackets:
            return self._keep(token)
        slot, bracket = self._brackets.pop()
        image = bracket[0] == "!["
        label = self._text[bracket.end() : min(token.start(), bracket.end() + 1000)]
        target = addresses.read_target(self._text, label, token.end(), image, self._links)
        if target is None:
            return self._keep(token)
        address, title, end = target
        titled = (("title", title),) if title else ()
        if image:
            alt = plain_text("".join(self._out[slot + 1 :]), self.pieces)
            self._discard_from(slot, bracket)
            embedded = self._embed(address, (("alt", alt), *titled), bracket.start())
            self._out.append(self.add(embedded))
        elif tags.is_web_link(address):
            self._out[slot] = self.add(Tag("a", (("href", address), *titled)))
            self._out.append(self.add(Tag("/a")))
        elif addresses.is_file_link(address):
            self._out[slot] = ""
            message = f"a card cannot open `{address}`, so only the link's text is shown"
            hint = "link to its https:// address, or show a picture with ![…](…)"
            self.report("local-link", self._place(bracket.start()), message, hint, "warning")
        else:  # `f[x](t)` is not meant as a link, and `javascript:` must not be one
            return self._keep(token)
        return end

    def _discard_from(self, slot: int, bracket: re.Match[str]) -> None:
        """Drops what was scanned of a picture's description, which is only ever plain text."""
        for character in "".join(self._out[slot:]):
            if ord(character) >= FIRST_PLACEHOLDER:
                piece = self.pieces[index_of(character)]
                if isinstance(piece, BlankEdge) or (
                    isinstance(piece, Math | Code) and piece.blanks
                ):
                    message = "a blank cannot be in a picture's description"
                    hint = "put the whole picture inside the blank"
                    self.report("blank", self._place(bracket.start()), message, hint)
                self.pieces[index_of(character)] = Verbatim("")
        del self._out[slot:]

    def _read_angle(self, token: re.Match[str]) -> int:
        text, start = self._text, token.start()
        if text.startswith("<!--", start) and self._comment_may_close:
            end = text.find("-->", start + 2)
            if end >= 0:
                self.comments.append((text[start + 4 : end], self._place(start)))
                return end + 3
            self._comment_may_close = False
        if link := _AUTOLINK.match(text, start):
            scheme = "" if tags.is_web_link(link[1]) else "mailto:"
            return self._linked(link[1], scheme, link.end())
        if not (found := tags.read_tag(text, start)):
            return self._keep(token)
        tag, end = found
        piece = self._balanced(tag, start, end)
        self._out.append(self.add(piece) if piece else "")
        return end

    def _balanced(self, tag: Tag, start: int, end: int) -> Piece | None:
        """The piece for a tag. One without its partner is text, as in "the <b> tag"."""
        name, source = tag.name.lstrip("/"), self._text[start:end]
        if name in tags.MEDIA_TAGS:
            attributes = dict(tag.attributes)
            if address := attributes.pop("src", ""):
                return self._embed(address, tuple(attributes.items()), start)
            wraps_source = name in ("audio", "video") and "src" in self._text
            return None if wraps_source else Verbatim(source)
        if name in tags.VOID_TAGS:
            return Tag(name, tag.attributes)
        opened = self._open_tags.setdefault(name, [])
        if name == tag.name:
            opened.append((len(self.pieces), source))
            return tag
        return Tag(tag.name) if opened and opened.pop() else Verbatim(source)

    def _embed(self, address: str, attributes: tuple[tuple[str, str], ...], start: int) -> Piece:
        span = self._place(start)
        if addresses.is_remote(address):
            message = "this picture is not packed, so the card needs the network to show it"
            self.report("remote-media", span, message, "save it in the project", "warning")
        elif not addresses.is_inline_image(address):
            return Embed(addresses.media_request(address, span), attributes)
        return Tag("img", (*attributes, ("src", address)))

    def _read_entity(self, token: re.Match[str]) -> int:
        known = token[0][1] == "#" or token[0][1:] in html.entities.html5
        return self._verbatim(html.unescape(token[0]) if known else token[0], token.end())

    def _read_address(self, token: re.Match[str]) -> int:
        address = token[0].rstrip(".,:;!?'*_~")
        unopened = max(0, address.count(")") - address.count("("))
        address = address[: max(len(address.rstrip(")")), len(address) - unopened)]
        end = token.start() + len(address)
        if self._brackets or self._open_tags.get("a"):
            return self._verbatim(address, end)
        return self._linked(address, "https://" if address.startswith("www.") else "", end)

    def _read_private(self, token: re.Match[str]) -> int:
        return self._verbatim(token[0], token.end())

    def _linked(self, address: str, scheme: str, end: int) -> int:
        link = Tag("a", (("href", scheme + address),))
        self._out += [self.add(link), self.add(Verbatim(address)), self.add(Tag("/a"))]
        return end

    def _keep(self, token: re.Match[str]) -> int:
        self._out.append(token[0])
        return token.end()

    def _verbatim(self, text: str, end: int) -> int:
        self._out.append(self.add(Verbatim(text)))
        return end

    def _in_code_tag(self) -> bool:
        return bool(self._open_tags) and any(map(self._open_tags.get, tags.CODE_TAGS))

    def _place(self, offset: int) -> Span:
        """Counts on from the last place, so that a long paragraph is counted once."""
        start, span = self._last_place if offset >= self._last_place[0] else (0, self._origin)
        span = span.advanced(self._text[start:offset], offset - start)
        self._last_place = (offset, span)
        return span

    def _note_blanks(self, found: blanks.Found, text: str, origin: Span) -> tuple[Blank, ...]:
        start, span = 0, origin
        for blank in found.blanks:
            span = span.advanced(text[start : blank.start], blank.start - start)
            start = blank.start
            self.blanks.append((blank.numbers, span))
        for offset in found.unclosed:
            self._report_unclosed(origin.advanced(text, offset))
        return found.blanks

    def _report_unclosed(self, span: Span) -> None:
        hint = (
            "end it with `}}` in the formula, code or text where it starts, with the braces inside"
            r" it in pairs; `\{{c1::` shows the characters themselves"
        )
        self.report("unclosed-blank", span, "this blank is never closed", hint)
