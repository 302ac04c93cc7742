"""Turns the HTML of an Anki field into Markdown that shows the same."""

import re
import string
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from proofdeck.apkg.syntax import BLANK_OPENING, TAG
from proofdeck.importers.harvest import Harvest, ImportedCard, Remark
from proofdeck.importers.markup import cascade, spelling
from proofdeck.importers.markup.anki_syntax import as_html
from proofdeck.importers.markup.from_mathml import tex_of
from proofdeck.importers.markup.spelling import CLOSE, OPEN, markup
from proofdeck.importers.markup.styles import (
    RIGHT_TO_LEFT,
    Style,
    direction_of,
    language_of,
    size_of,
    styles_of,
)
from proofdeck.importers.media import FindMedia
from proofdeck.kinds import Kind
from proofdeck.tex.macros import DEFINER

_MAX_TAGS = 20_000  # an HTML parser takes quadratic time over tags that are never closed
_MAX_DEPTH = 60  # what is nested deeper keeps only its text
_LINES = {"div", "center", "section", "article", "header", "footer", "figure", "figcaption"}
_LINES |= {"dt", "dd", "li", "tr", "td", "th", "caption", "summary", "address", "aside", "main"}
_PARAGRAPHS = {"p", "dl"}
_UNSHOWN = {"script", "style", "iframe", "object", "embed", "canvas", "input"}
_MAY_HOLD_MARKUP = re.compile(r"[^\w !-%'-;=-Z^`|~]")
_BLOCKS = {*_LINES, *_PARAGRAPHS, "ul", "ol", "table", "blockquote"} - {"td", "th", "li"}
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_LIST_LABELS = {
    "a": tuple(string.ascii_lowercase),
    "i": tuple("x" * (n // 10) + _UNITS[n % 10] for n in range(1, 40)),
}
_SPACES = re.compile(r"[ \t\n]+")
_GAP = re.compile(r"([ \xa0]{2,}|\xa0|^ | $)")
# Web pages put a picture or a drawing of a formula beside its MathML.
_TYPESET = re.compile(r"katex|mwe-math-element|MathJax", re.IGNORECASE)
_MATHML_PREFIX = re.compile(r"(</?)(?:m|mml):(?=m|semantics|annotation)")  # as Word writes it
_MARGIN = re.compile(r"([0-9]{2,3})(?:\.[0-9]*)?p[xt]")
_MARKUP = re.compile(f"({OPEN}[^{CLOSE}]*{CLOSE})")


class HtmlConverter:
    """Converts the fields of one card, and gathers the remarks on them."""

    def __init__(self, harvest: Harvest, find_media: FindMedia) -> None:
        self.remarks: list[Remark] = []
        self._harvest = harvest
        self._find_media = find_media
        self._blocks: list[str] = []
        self._lines: list[str] = []  # of the paragraph that is being written
        self._line: list[str] = []
        self._gap = ""  # the spaces that are due before the next word
        self._keeps_spacing = self._shows_hidden = False
        self._hidden: list[str] = []
        self._styles: list[Style] = []
        self._open_styles: list[Style] = []  # those of them that the line has opened
        self._depth = self._blank_depth = self._cell_depth = 0

    def field(
        self, field: str, *, blanks: bool = False, rules: tuple[cascade.Rule, ...] = ()
    ) -> str:
        if not field:
            return ""
        if not _MAY_HOLD_MARKUP.search(field):
            return spelling.spell_line(" ".join(field.split()))
        self._blank_depth = 0
        html = as_html(_MATHML_PREFIX.sub(r"\1", spelling.cleaned(field)), blanks=blanks)
        if html.count("<") > _MAX_TAGS:
            html = re.sub("<[^<>]*>", " ", html)
            message = f"a field has over {_MAX_TAGS:,} tags, so only its text is kept"
            self.remarks.append(Remark("limit", message))
        return self._markdown(html, rules)

    def card(self, question: str, answer: str = "", extra: str = "") -> ImportedCard:
        """A cloze if the question has blanks; its answer is then extra text."""
        self.remarks = []
        if BLANK_OPENING.search(question):
            extra = self.field(f"<div>{answer}</div>{extra}")
            card = ImportedCard(self.field(question, blanks=True), "", extra, Kind.CLOZE)
        else:
            card = ImportedCard(self.field(question), self.field(answer), self.field(extra))
        self.keep_hidden(card)
        card.remarks = self.remarks
        return card

    def keep_hidden(self, card: ImportedCard) -> None:
        """What the card's fields hid goes into its extra text, folded, unless the back shows it."""
        fragments, self._hidden, self._shows_hidden = dict.fromkeys(self._hidden), [], True
        texts = [self._markdown(fragment) for fragment in fragments]
        self._shows_hidden = False
        if unseen := [text for text in texts if text not in card.answer + card.extra]:
            opening = "<details><summary>Hidden text</summary>"
            card.extra = spelling.joined(card.extra, opening, *unseen, "</details>")

    def _markdown(self, html: str, rules: tuple[cascade.Rule, ...] = ()) -> str:
        page = LexborHTMLParser(f"<body>{html}")
        if "<style" in html:
            rules += cascade.rules_of("".join(sheet.text() for sheet in page.css("style")))
        cascade.apply(page, rules)
        return "\n\n".join(self._blocks_of(page.body)) if page.body else ""

    def _blocks_of(
        self, node: LexborNode, convert: Callable[[LexborNode], None] | None = None
    ) -> list[str]:
        self._end_paragraph()
        outer, self._blocks = self._blocks, []
        (convert or self._children)(node)
        self._end_paragraph()
        inner, self._blocks = self._blocks, outer
        return inner

    def _children(self, node: LexborNode) -> None:
        if self._depth >= _MAX_DEPTH:
            self._text(node.text(separator=" "))
            return
        outer = self._styles, self._keeps_spacing
        if node.attributes or node.tag == "bdi":
            self._styles = list(dict.fromkeys(self._styles + language_of(node)))
            if spacing := cascade.style_of(node).get("white-space"):
                self._keeps_spacing = spacing.startswith(("pre", "break"))
        self._depth += 1
        for child in node.iter(include_text=True):
            if child.is_text_node:
                self._text(child.text_content or "")
            elif child.is_element_node:
                self._element(child)
        self._depth -= 1
        self._styles, self._keeps_spacing = outer

    def _element(self, node: LexborNode) -> None:
        tag = node.tag or ""
        if not node.attributes:
            self._plain_element(node)
        elif _TYPESET.search(node.attributes.get("class") or "") and (
            math := node.css_first("math")
        ):
            self._mathml(math)
        elif self._is_hidden(node):
            whole = node.parent if tag == "rt" and node.parent else node
            self._hidden.append(whole.html or "")
        elif tag in _BLOCKS and direction_of(node) == "rtl" and not self._is_inline():
            self._right_to_left(node)
        else:
            self._plain_element(node)

    def _is_hidden(self, node: LexborNode) -> bool:
        """Never a blank, whose card would be lost, nor the macros that decks hide there."""
        if self._shows_hidden or not cascade.is_hidden(node):
            return False
        return OPEN not in (text := node.text()) and not DEFINER.search(text)

    def _is_inline(self) -> bool:
        return self._blank_depth > 0 or self._cell_depth > 0

    def _right_to_left(self, node: LexborNode) -> None:
        node.attrs["dir"] = ""
        node.attrs["style"] = f"{node.attributes.get('style') or ''};direction:inherit"
        blocks = self._blocks_of(node, self._plain_element)
        if not all(map(_runs_right_to_left, blocks)):
            blocks = ['<div dir="rtl">', *blocks, "</div>"]
        self._blocks += blocks

    def _plain_element(self, node: LexborNode) -> None:
        tag = node.tag or ""
        if tag == "script" and (kind := node.attributes.get("type") or "").startswith("math/tex"):
            self._write_formula(node.text(), display="display" in kind)
        elif convert := _ELEMENTS.get(tag):
            convert(self, node)
        elif tag in _UNSHOWN:
            self._harvest.left_behind[f"<{tag}> elements"] += 1
            if tag in ("iframe", "object", "embed"):
                self._keep_as_code(node.html or "", "html", f"a card cannot hold <{tag}>")
        else:
            end = self._end_paragraph if tag in _PARAGRAPHS else self._end_line
            is_block = tag in _PARAGRAPHS or tag in _LINES
            if is_block:
                end()
                self._gap = _indentation(node)
            self._styled(node, styles_of(node))
            if is_block:
                end()

    def _styled(self, node: LexborNode, styles: list[Style]) -> None:
        outer = self._styles
        self._styles = list(dict.fromkeys(outer + styles)) if styles else outer
        self._children(node)
        self._styles = outer

    def _text(self, text: str) -> None:
        for piece in _MARKUP.split(text) if OPEN in text else (text,):
            if piece.startswith(OPEN) and piece.endswith(CLOSE):
                self._blank_depth += piece.startswith("{{", 1) - piece.startswith("}}", 1)
                self._write(piece)
            elif self._keeps_spacing:
                for number, line in enumerate(piece.expandtabs(4).split("\n")):
                    if number:
                        self._break()
                    self._words(re.sub("  +", lambda run: "\xa0" * len(run[0]), line))
            else:
                self._words(piece)

    def _words(self, text: str) -> None:
        for index, words in enumerate(_GAP.split(_SPACES.sub(" ", spelling.cleaned(text)))):
            if index % 2:
                self._gap += words
            elif words:
                if self._blank_depth > 0:  # where these would end the blank or start its hint
                    words = re.sub(r"[{}]", lambda brace: markup(f"\\{brace[0]}"), words)
                    words = words.replace("::", markup(":&#58;"))
                self._write(words.replace("|", markup(r"\|")) if self._cell_depth else words)

    def _write(self, piece: str) -> None:
        """Styles open and close only here, so that none is empty or holds a space at its edge."""
        self._close_styles()
        if gap := self._gap and _spelled_gap(self._gap, starts_line=not self._line):
            # Markdown would strip the spaces that open a paragraph.
            self._line.append(gap if self._line or self._lines else markup("&nbsp;") + gap[1:])
        self._gap = ""
        self._line += [markup(opening) for opening, _ in self._styles[len(self._open_styles) :]]
        self._open_styles = list(self._styles)
        self._line.append(piece)

    def _close_styles(self) -> None:
        while self._open_styles != self._styles[: len(self._open_styles)]:
            self._line.append(markup(self._open_styles.pop()[1]))

    def _end_line(self) -> None:
        self._gap = ""
        if self._line:
            self._line += [markup(closing) for _, closing in reversed(self._open_styles)]
            self._lines.append(spelling.spell_line("".join(self._line)))
            self._line, self._open_styles = [], []

    def _end_paragraph(self) -> None:
        self._end_line()
        if self._lines:
            join = "<br>".join if self._cell_depth else spelling.joined_lines
            self._blocks.append(join(self._lines))
            self._lines = []

    def _block(self, markdown: str) -> None:
        self._end_paragraph()
        if markdown:
            self._blocks.append(markdown)

    def _break(self, _: LexborNode | None = None) -> None:
        if self._line:
            self._end_line()
        else:
            self._end_paragraph()

    def _rule(self, _: LexborNode) -> None:
        self._block("" if self._cell_depth else "***")

    def _heading(self, node: LexborNode) -> None:
        level = max(3, int((node.tag or "h3")[1]))  # the first two start decks and cards
        blocks = self._blocks_of(node)
        if len(blocks) == 1 and spelling.fits_heading(blocks[0]) and not self._cell_depth:
            blocks = [f"{'#' * level} {blocks[0]}"]
        self._blocks += blocks

    def _quotation(self, node: LexborNode) -> None:
        text = "\n\n".join(self._blocks_of(node))
        if alert := re.fullmatch(r"alert (\w+)", node.attributes.get("class") or ""):
            text = f"[!{alert[1].upper()}]\n{text}"
        self._block(text and spelling.prefixed(text, "> ", "> "))

    def _details(self, node: LexborNode) -> None:
        summary = node.css_first("summary")
        label = ""
        if summary:
            label = spelling.spell_line(" ".join(spelling.cleaned(summary.text()).split()))
            summary.remove()
        opening = f"<details><summary>{label}</summary>" if label else "<details>"
        self._block("\n\n".join([opening, *self._blocks_of(node), "</details>"]))

    def _list(self, node: LexborNode) -> None:
        children = [child for child in node.iter(include_text=True) if _has_content(child)]
        if not children or any(child.tag not in ("li", "ul", "ol") for child in children):
            self._blocks += self._blocks_of(node)
            return
        start = node.attributes.get("start") or ""
        number = int(start) if re.fullmatch(r"[0-9]{1,6}", start) else 1
        items: list[str] = []
        indent = ""
        self._end_paragraph()
        self._depth += 1
        for child in children:
            if child.tag == "li":
                label = _letter_label(node, number)
                marker = f"{number}. " if node.tag == "ol" and not label else "- "
                number, indent = number + 1, " " * len(marker)
                item = _item(self._blocks_of(child))
                gap = "\n\n" if spelling.NOT_PARAGRAPH.match(item) else " "
                items.append(spelling.prefixed(label + gap * bool(label) + item, marker, indent))
            elif self._depth < _MAX_DEPTH:  # Anki's editor puts an inner list beside its item
                outer, self._blocks = self._blocks, []
                self._list(child)
                items += [spelling.prefixed(block, indent, indent) for block in self._blocks]
                self._blocks = outer
            else:
                items += self._blocks_of(child)
        self._depth -= 1
        loose = any(child.child and child.child.tag == "p" for child in children)
        self._block(("\n\n" if loose else "\n").join(items))

    def _table(self, node: LexborNode) -> None:
        for numbers in node.css(".linenodiv"):  # beside code that Pygments has highlighted
            numbers.remove()
        rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in node.css("tr")]
        rows = [row for row in rows if row]
        is_layout = node.css_first("td table, pre, ul, ol, blockquote") is not None
        if is_layout or self._cell_depth or max(map(len, rows), default=0) < 2:
            self._blocks += self._blocks_of(node)
            return
        for caption in node.css("caption"):
            self._blocks += self._blocks_of(caption)
        self._end_paragraph()
        self._cell_depth += 1
        grid = self._grid(rows)
        self._cell_depth -= 1
        if not any(cell.tag == "th" for cell in rows[0]):
            grid.insert(0, [])
        width = max(map(len, grid))
        rules = {"left": ":--", "center": ":-:", "right": "--:"}
        grid.insert(1, [rules.get(cell.attributes.get("align") or "", "---") for cell in rows[0]])
        grid[0] += [""] * (width - len(grid[0]))
        grid[1] += ["---"] * (width - len(grid[1]))
        self._block("\n".join(f"| {' | '.join(row)} |" for row in grid))

    def _grid(self, rows: list[list[LexborNode]]) -> list[list[str]]:
        """The further places of a merged cell stay empty, so that the others keep their columns."""
        grid: list[dict[int, str]] = [{} for _ in rows]
        for top, row in enumerate(rows):
            left = 0
            for cell in row:
                while left in grid[top]:
                    left += 1
                for covered in grid[top : top + _span(cell, "rowspan")]:
                    covered |= dict.fromkeys(range(left, left + _span(cell, "colspan")), "")
                grid[top][left] = "<br>".join(self._blocks_of(cell)).replace("\n", " ")
        return [[row.get(place, "") for place in range(max(row) + 1)] for row in grid]

    def _preformatted(self, node: LexborNode) -> None:
        code = _code_of(node).strip("\n").rstrip()
        classes = " ".join(n.attributes.get("class") or "" for n in (node, *node.css("code")))
        language = re.search(r"lang(?:uage)?-([\w+#-]+)", classes)
        block = code and spelling.fence(code, language[1] if language else "")
        if "unsupported" in classes:
            message = "MathJax cannot typeset this LaTeX, so its source is shown"
            self.remarks.append(Remark("latex", message, code.partition("\n")[0]))
        self._block(block)
        for image in node.css("img"):
            self._media(image)

    def _code(self, node: LexborNode) -> None:
        code = _code_of(node)
        text = node.text()
        if node.css_first("img, audio") or text.count(OPEN + "{{") != text.count(OPEN + "}}"):
            self._styled(node, [("<code>", "</code>")])
        elif "\n" in code.strip() and not self._cell_depth:
            self._preformatted(node)
        elif code.strip():
            self._write_code(code)

    def _write_code(self, code: str) -> str:
        span = spelling.code_span(code.replace("|", r"\|") if self._cell_depth else code)
        # Backticks that touch would be read as one run.
        self._gap += " " * (bool(self._line) and self._line[-1].endswith(f"`{CLOSE}"))
        self._write(markup(span))
        return span

    def _formula(self, node: LexborNode) -> None:
        self._write_formula(node.text(), display=node.attributes.get("block") == "true")

    def _mathml(self, node: LexborNode) -> None:
        try:
            tex = tex_of(node)
        except ValueError as error:
            message = f"this MathML is shown as its source, since {error}"
            self._keep_as_code(node.html or "", "mathml", message)
        else:
            self._write_formula(tex, display=node.attributes.get("display") == "block")

    def _write_formula(self, tex: str, *, display: bool) -> None:
        if spelled := spelling.formula(spelling.cleaned(tex), display=display):
            alone = display and not self._is_inline()
            outer = self._styles
            if alone:
                self._end_paragraph()
                self._styles = []
            self._write(markup(spelled))
            if alone:
                self._end_paragraph()
            self._styles = outer

    def _link(self, node: LexborNode) -> None:
        address = spelling.cleaned(node.attributes.get("href") or "").strip()
        if not re.match(r"(?i)https?://|mailto:", address):
            self._children(node)
        elif node.text().strip() == address == spelling.link_target(address):
            self._write(markup(f"<{address}>"))
        else:
            self._styled(node, [("[", f"]({spelling.link_target(address)})")])

    def _ruby(self, node: LexborNode) -> None:
        self._styled(node, [(f"<{node.tag}>", f"</{node.tag}>")])
        self._close_styles()  # or two readings in a row would become one

    def _media(self, node: LexborNode) -> None:
        source = node.attributes.get("src")
        if not source:
            self._children(node)
            return
        source = spelling.cleaned(source).strip()
        if link := self._media_link(source):
            alt = " ".join(spelling.cleaned(node.attributes.get("alt") or "").split())
            is_figure = node.attributes.get("class") == "figure"
            size = size_of(node) if node.tag == "img" else ""
            self._write(markup(spelling.image(alt, link, 'class="figure"' if is_figure else size)))
        else:
            was = f'<img src="{source}">' if node.tag == "img" else f"[sound:{source}]"
            message = f"the source has no picture or sound {source[:80]!r}"
            self._keep_as_code(was, "missing-media", message)

    def _drawing(self, node: LexborNode) -> None:
        node.attrs["xmlns"] = "http://www.w3.org/2000/svg"
        content = spelling.cleaned(node.html or "").replace("&nbsp;", " ").encode()
        self._write(markup(spelling.image("", self._harvest.media.add("drawing.svg", content))))

    def _media_link(self, source: str) -> str | None:
        if re.match(r"(?i)https?://", source):
            return spelling.link_target(source)
        if source.startswith("data:"):
            return self._harvest.media.add_inline(source)
        return self._find_media(source)

    def _keep_as_code(self, source: str, code: str, message: str) -> None:
        span = self._write_code(spelling.without_blanks(spelling.cleaned(source)))
        self.remarks.append(Remark(code, message, span))


_ELEMENTS: dict[str, Callable[[HtmlConverter, LexborNode], None]] = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), HtmlConverter._heading),
    **dict.fromkeys(("img", "audio", "video", "source"), HtmlConverter._media),
    **dict.fromkeys(("code", "tt", "samp"), HtmlConverter._code),
    **dict.fromkeys(("ruby", "rb", "rt", "rp"), HtmlConverter._ruby),
    **dict.fromkeys(("ul", "ol"), HtmlConverter._list),
    "a": HtmlConverter._link,
    "anki-mathjax": HtmlConverter._formula,
    "blockquote": HtmlConverter._quotation,
    "br": HtmlConverter._break,
    "details": HtmlConverter._details,
    "hr": HtmlConverter._rule,
    "math": HtmlConverter._mathml,
    "pre": HtmlConverter._preformatted,
    "svg": HtmlConverter._drawing,
    "table": HtmlConverter._table,
}


def _spelled_gap(gap: str, *, starts_line: bool) -> str:
    """Spaces that indent or line up text stay. An editor leaves a lone `&nbsp;` anywhere."""
    if "\xa0" not in gap:
        return "" if starts_line else gap[:1]
    width = len(_SPACES.sub(" ", gap.lstrip(" ") if starts_line else gap))
    if starts_line:
        return "\xa0" * width if width > 1 else ""
    return "\xa0" * width if width > 2 or gap.count("\xa0") > 1 else " "


def _runs_right_to_left(block: str) -> bool:
    """By itself: a build gives a paragraph the direction of its first letter."""
    letter = re.search(r"[^\W\d_]", TAG.sub("", block))
    is_paragraph = not spelling.NOT_PARAGRAPH.match(block) and "dir=" not in block
    return bool(is_paragraph and letter and RIGHT_TO_LEFT.match(letter[0]))


def _indentation(node: LexborNode) -> str:
    """Of one line that an editor has moved to the right."""
    margin = "style" in node.attributes and _MARGIN.fullmatch(
        cascade.style_of(node).get("margin-left", "")
    )
    if not margin or any(child.tag == "br" or child.tag in _BLOCKS for child in node.iter()):
        return ""
    return "\xa0" * (int(margin[1]) // 10)


def _span(cell: LexborNode, name: str) -> int:
    span = cell.attributes.get(name) or ""
    return int(span) if re.fullmatch(r"[1-9][0-9]?", span) else 1


def _has_content(node: LexborNode) -> bool:
    return node.tag != "br" and (node.is_element_node or bool((node.text_content or "").strip()))


def _letter_label(listing: LexborNode, number: int) -> str:
    """Markdown only counts in digits, and an answer may name its option as "b"."""
    style = cascade.style_of(listing)
    named = style.get("list-style-type") or style.get("list-style") or ""
    kind = listing.attributes.get("type") or ""
    if found := re.search("(lower|upper)-(alpha|latin|roman)", named):
        kind = "i" if found[2] == "roman" else "a"
        kind = kind.upper() if found[1] == "upper" else kind
    labels = _LIST_LABELS.get(kind.lower(), ())
    label = labels[number - 1] if 0 < number <= len(labels) else ""
    return label and f"{label.upper() if kind.isupper() else label}."


def _item(blocks: list[str]) -> str:
    """An inner list follows its item's text with no blank line, which would loosen the outer."""
    gaps = ("\n" if block.startswith(("- ", "1. ", "```")) else "\n\n" for block in blocks)
    return "".join(gap + block for gap, block in zip(gaps, blocks, strict=True)).lstrip("\n")


def _code_of(node: LexborNode) -> str:
    pieces = []
    for part in node.traverse(include_text=True):
        if part.is_text_node:
            pieces.append(part.text_content or "")
        elif part.tag == "br" or (part.tag in ("div", "p") and pieces and pieces[-1][-1:] != "\n"):
            pieces.append("\n")
    code = "".join(pieces).replace("\xa0", " ")
    return spelling.cleaned(spelling.without_blanks(code))
