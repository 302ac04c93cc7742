"""The one scanner for code, formulas, blanks, HTML, links and images within a card's text."""

import html
import html.entities
import re
from collections.abc import Callable

from proofdeck.diagnostics import Span
from proofdeck.source import addresses, foreign, tags
from proofdeck.source.clozes import PROSE_MARK, CardBlanks
from proofdeck.source.delimiters import FORMULA_OPENER, Delimiters, closer_of
from proofdeck.source.elements import Elements
from proofdeck.source.pieces import (
    FIRST_PLACEHOLDER,
    PLACEHOLDERS,
    BlankEdge,
    Code,
    Findings,
    Math,
    Tag,
    Verbatim,
    index_of,
    plain_text,
)
from proofdeck.tex.macros import definition_end
from proofdeck.tex.tokens import group_end

# Finding where a token may start is much quicker than trying each kind at each character.
_MARK = rf"[\\`$<&!\[\]{{}}:\n{PLACEHOLDERS}]"
_ANY_MARK = re.compile(rf"{_MARK}|http|www")
# Without addresses and <pre>, a lone `:` or `!` and a line's end with no space by it mean nothing.
_PROSE_MARK = re.compile(rf"{_MARK}(?!(?<=:)(?!:)|(?<=!)(?!\[)|(?<=[^ ]\n)(?![ \t]))")
_TOKEN = re.compile(
    rf"""(?:
        (?P<formula>{FORMULA_OPENER}) | (?P<dollar>\$) | (?P<code>`+)
      | (?P<escape>\\[!-/:-@\[-`{{-~\n]) | (?P<command>\\) | (?P<newline>\n[ \t]*)
      | (?P<blank>{PROSE_MARK})
      | (?P<bracket>!?\[) | (?P<link>\]) | (?P<angle><) | (?P<entity>&\#?\w{{1,32}};)
      | (?P<address>(?<![A-Za-z0-9_/])(?:https?://|www\.)\w(?:(?!::)[^\s<>{{}}`"\[\]|\u3000-\u303f\uff00-\uff20])*+)
      | (?P<private>[{PLACEHOLDERS}])
    )""",
    re.VERBOSE,
)
_AUTOLINK = re.compile(r"<((?:https?://|mailto:)[^\s<>]++|[-\w.+]++@[-\w]++(?:\.[-\w]++)++)>")
_SENTENCE = re.compile(r"(?=.*\b(?:and|for|the|to|or|is|of)\b)[\w\s,.'%-]*+(?<=[A-Za-z]{2})")
_LOOKS_LIKE_TEX = re.compile(r"\\[a-zA-Z]{2}|[\w)}][\^_][\w{]")
_VAL = re.compile(r"\\val(?:\[[^\[\]]*\])?(?=\{)")
_TEX_COMMAND = re.compile(r"\\[a-z]{2,}[ _^{]|[\w)}]\^[\w{]")


class InlineScanner(Findings):
    """Scans the texts of one card. Blanks and HTML elements may span several of them."""

    def __init__(self, links: addresses.Links) -> None:
        super().__init__()
        self.comments: list[tuple[str, Span]] = []
        self.definitions: list[str] = []  # \newcommand and its like, typed outside any formula
        self.reads_values = False  # as a drill does
        self.blanks = CardBlanks(self)
        self._elements = Elements(self)
        self._links = links

    def end_side(self) -> None:
        """Nothing stays open from one side of a card to the next."""
        self.blanks.end_side()
        self._elements.end_side()

    def scan(self, text: str, origin: Span) -> str:
        """The text with a placeholder for each piece. `origin` is the place of its start."""
        is_markup = "://" in text or "www." in text or "<p" in text or "<P" in text
        marks = _ANY_MARK if is_markup or self._elements.in_code() else _PROSE_MARK
        if not (mark := marks.search(text)):
            return text.strip()
        self._text, self._delimiters = text, Delimiters(text)
        self._origin = origin
        self._last_place = (0, origin)
        self._out: list[str] = []
        self._brackets: list[tuple[int, re.Match[str]]] = []
        self._comment_may_close = True
        position = 0
        while mark:
            if token := _TOKEN.match(text, mark.start()):
                self._out.append(text[position : token.start()])
                position = _READERS[token.lastgroup](self, token)
            mark = marks.search(text, position if token else mark.end())
        self._out.append(text[position:])
        return "".join(self._out).strip()

    def code(self, text: str, language: str | None, origin: Span) -> str:
        found = self.blanks.in_code(text, language or "", origin) if "{{c" in text else ()
        return self.add(Code(text, found, language))

    def math(self, text: str, display: bool, origin: Span) -> str:
        source = text.strip()
        if source.endswith("\\") and len(source) < len(text.lstrip()):
            source += " "  # it may be the command for a space
        span = origin if source == text else origin.advanced(text, len(text) - len(text.lstrip()))
        if " " in source and "\\" not in source and _SENTENCE.fullmatch(source):
            message = "these words are between dollars or brackets, so they are set as a formula"
            hint = r"write a dollar sign as \$, and words in a formula as \text{…}"
            self.report("stray-dollar", span, message, hint, "warning")
        found = self.blanks.in_tex(source, span) if "{{c" in source else ()
        return self.add(Math(source, found, display, span))

    # Each reader takes a token, writes what stands for it, and returns where to go on.

    def _read_formula(self, token: re.Match[str]) -> int:
        opener, start = token[0], token.end()
        end = -1 if self._elements.in_code() else self._delimiters.formula_end(opener, start)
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
        if meant and not closed and not self._elements.in_code():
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
        if self._elements.in_code():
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
        if "\n" in (code := self._text[start:end]):
            code = re.sub(r"\n[ \t]*", " ", code)
        if code[0] == code[-1] == " " and code.strip():
            code, start = code[1:-1], start + 1
        self._out.append(self.code(code, None, self._place(start)))
        return end + len(token[0])

    def _read_escape(self, token: re.Match[str]) -> int:
        if token[0] == "\\\n":
            self._out.append(self.add(Tag("br")))
            return token.end() - 1
        if token[0] == "\\\\":
            self._warn_of_foreign(token)
        return self._verbatim(token[0][1], token.end())

    def _read_command(self, token: re.Match[str]) -> int:
        if (
            self.reads_values
            and not self._elements.in_code()
            and (val := _VAL.match(self._text, token.start()))
        ):
            end = group_end(self._text, val.end(), len(self._text))
            source = self._text[token.start() : end]  # if it is never closed, TeX's error says so
            self._out.append(self.add(Math(source, (), False, self._place(token.start()), True)))
            return token.start() + len(source)
        # Within a sentence, a definition is being talked about.
        before = (part.strip(" ") for part in reversed(self._out))
        starts_line = next(filter(None, before), "\n").endswith("\n")
        end = None
        if starts_line and not self._elements.in_code():
            end = definition_end(self._text, token.start())
        if end is None:
            self._warn_of_foreign(token)
            return self._keep(token)
        self.definitions.append(self._text[token.start() : end])
        if line_above := self._out.pop().rstrip(" "):
            self._out.append(line_above)
        return end

    def _read_newline(self, token: re.Match[str]) -> int:
        if self._elements.is_open("pre"):
            return self._verbatim(token[0], token.end())
        self._out[-1] = self._out[-1].rstrip(" ")
        hard = self._text.endswith("  ", 0, token.start()) and self._out != [""]
        self._out.append(self.add(Tag("br")) + "\n" if hard else "\n")
        return token.end()

    def _read_blank(self, token: re.Match[str]) -> int:
        if token[0] == "{":
            self._warn_of_foreign(token)
        written, end = self.blanks.in_prose(token, self._place(token.start()))
        self._out.append(written)
        return end

    def _read_bracket(self, token: re.Match[str]) -> int:
        self._warn_of_foreign(token)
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
            span = self._place(bracket.start())
            self._out.append(self._elements.embed(address, (("alt", alt), *titled), span))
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
        tag, end, stripped = found
        if stripped:
            message = f"the style `{stripped[0][:60]}` is left out"
            hint = "a card keeps colours, fonts' size and weight, alignment, width and height"
            self.report("style", self._place(start), message, hint, "warning")
        self._out.append(self._elements.tag(tag, text[start:end], self._place(start)))
        return end

    def _read_entity(self, token: re.Match[str]) -> int:
        known = token[0][1] == "#" or token[0][1:] in html.entities.html5
        return self._verbatim(html.unescape(token[0]) if known else token[0], token.end())

    def _read_address(self, token: re.Match[str]) -> int:
        address = token[0].rstrip(".,:;!?'*_~")
        unopened = max(0, address.count(")") - address.count("("))
        address = address[: max(len(address.rstrip(")")), len(address) - unopened)]
        end = token.start() + len(address)
        if self._brackets or self._elements.is_open("a"):
            return self._verbatim(address, end)
        return self._linked(address, "https://" if address.startswith("www.") else "", end)

    def _read_private(self, token: re.Match[str]) -> int:
        return self._verbatim(token[0], token.end())

    def _warn_of_foreign(self, token: re.Match[str]) -> None:
        if not self._elements.in_code() and (found := foreign.markup_at(self._text, token.start())):
            self.problems.append(found._replace(span=self._place(token.start())))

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

    def _place(self, offset: int) -> Span:
        """Counts on from the last place, so that a long paragraph is counted once."""
        start, span = self._last_place if offset >= self._last_place[0] else (0, self._origin)
        span = span.advanced(self._text[start:offset], offset - start)
        self._last_place = (offset, span)
        return span


_READERS: dict[str | None, Callable[[InlineScanner, re.Match[str]], int]] = {
    name: getattr(InlineScanner, f"_read_{name}") for name in _TOKEN.groupindex if name != "numbers"
}
