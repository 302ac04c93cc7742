"""Spells text, code and formulas in proofdeck's Markdown, with no more escapes than they need.

What needs an escape depends on its neighbours, so a line is put together first: text as it is to be
shown, and markup wrapped by `markup`. `spell_line` then escapes the one and unwraps the other.
"""

import re

from proofdeck.source import blanks

OPEN, CLOSE = "\x02", "\x03"

NOT_PARAGRAPH = re.compile(
    r"(?:[-*+]|\d{1,9}[.)]|#+)(?:\s|$)|[>|\t]|    |```|~~~|[-*_ ]{3,}$"
    r"|<(?:!--|details|div|table|[ou]l|p\b|pre)"
)

_BARE_LINK = re.compile(r"(?<![(<])(?:https?://|www\.)")
_BLANK_OPENER = re.compile(rf"(?<![\\{OPEN}]){blanks.OPENER}")
_CONTROLS = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f\ufeff\U000f0000-\U000fffff]")
_LINE_ENDS = re.compile(r"\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_SPECIAL = re.compile(
    r"""(?=[\x02\\`$*~_<&!{:.\[(\uf900-\ufaff\U0002f800-\U0002fa1f])
    (?: \x02(?P<markup>[^\x03]*)\x03
      | (?P<variant>[\uf900-\ufaff\U0002f800-\U0002fa1f])  # NFC would make it another kanji
      | \\(?![A-Za-z ]) | \\(?=begin|def|gdef|let|(?:re)?new[ce]|provide|Declare) | [`$]
      | (?<![ ])\* | \*(?![ ]) | ~(?=~) | (?<=~)~
      | (?<![^\W_])(?<![ ])_ | (?<=[ ])_(?![ ]) | (?<=[^\W_])_(?![^\W_])
      | <(?=[A-Za-z/!?]) | &(?=\#?\w{1,32};) | !(?=\x02\[) | \{(?=\{c[\d,]+::)
      | (?::(?=//) | (?<=www)\.)(?=\S{0,500}?(?:[\\`$*~]|_\W|_$|\W_))  # no escapes in a bare link
      | (?P<bracket>\[) | (?P<address>(?<=\])\() )""",
    re.VERBOSE,
)
_LINK_LIKE = re.compile(r"^\[(?:[ xX]\]|!|[^\]]*\]:)|\x02\[|\[sound:")
_BLOCK_START = re.compile(r"\d{1,9}(?=[.)](?: |$))|(?=#(?:[ #]|$)|>|<{7}|[-+](?: |$)|[-=:| ]*$)")
_INLINE_FORMULA = re.compile(
    r"\x02\\\((?<![$)]\x03...)([^\x03$`\n]+)\\\)\x03(?![\d$]|\x02(?:\\\(|\$))"
)
# Stars are only read as emphasis in some company. Anywhere else, the tags stay.
_EMPHASIS = [
    (
        "".join(f"\x02<{tag}>\x03" for tag in tags),
        re.compile(
            r"(?<![^\s(\[“\"'])(\x02\{\{c[\d,]+::\x03)?"
            + "".join(f"\x02<{tag}>\x03" for tag in tags)
            + r"((?:(?!\x02</?[bis]>).)++)"
            + "".join(f"\x02</{tag}>\x03" for tag in reversed(tags))
            + r"(?=[\s.,:;!?)\]”\"']|\x02\}\}|\x02::|$)"
        ),
        rf"\1\002{stars}\003\2\002{stars}\003",
    )
    for tags, stars in (("bi", "***"), ("ib", "***"), ("i", "*"), ("b", "**"), ("s", "~~"))
]


def cleaned(text: str) -> str:
    """Without control characters, which no card can show, and with every line ending alike."""
    return text if text.isprintable() else _CONTROLS.sub("", _LINE_ENDS.sub("\n", text))


def markup(markdown: str) -> str:
    return f"{OPEN}{markdown}{CLOSE}"


def spell_line(line: str) -> str:
    """The Markdown for one line of text and `markup`."""
    if OPEN in line:
        line = _INLINE_FORMULA.sub(r"\002$\1$\003", line)
        if "\x02</" in line:
            for opening, pattern, stars in _EMPHASIS:
                line = pattern.sub(stars, line) if opening in line else line
    bracket = "&#91;" if _LINK_LIKE.search(line) else "["  # `\[` would open a formula

    def spell(match: re.Match[str]) -> str:
        if match.lastgroup == "markup":
            return match["markup"]
        if match.lastgroup == "address":
            return "&#40;"
        if match.lastgroup == "variant":
            return f"&#x{ord(match[0]):X};"
        return bracket if match.lastgroup else f"\\{match[0]}"

    return as_paragraph(_SPECIAL.sub(spell, line), line)


def as_paragraph(spelled: str, line: str) -> str:
    """The spelling of a line, with an escape if its start would be that of a list or the like."""
    if line and (start := _BLOCK_START.match(line)):
        return f"{spelled[: start.end()]}\\{spelled[start.end() :]}"
    return spelled


def joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def joined_lines(lines: list[str]) -> str:
    """A paragraph that keeps its line breaks. A bare link would swallow a backslash."""
    ends = ("<br>" if _BARE_LINK.search(line.rpartition(" ")[2]) else "\\" for line in lines[:-1])
    return "\n".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))


def fits_heading(markdown: str) -> bool:
    """Whether this is one line of a paragraph."""
    return (
        "\n" not in markdown
        and not NOT_PARAGRAPH.match(markdown)
        and not markdown.rstrip("#").endswith(" ")
    )


def blank(number: int | str, hidden: str) -> str:
    return f"{{{{c{number}::{hidden}}}}}"


def without_blanks(code: str) -> str:
    return _BLANK_OPENER.sub(r"\\\g<0>", code)


def image(alt: str, link: str, attribute: str = "") -> str:
    """A picture, as a tag if it has an attribute such as its width."""
    if not attribute:
        return f"![{_as_entities(alt)}]({link})"
    alt = re.sub('[">]', lambda match: f"&#{ord(match[0])};", _as_entities(alt))
    return f'<img {attribute} src="{link}" alt="{alt}">'


def _as_entities(alt: str) -> str:
    return re.sub(r"[\[\]`$<{|\\]|&(?=#?\w+;)", lambda match: f"&#{ord(match[0])};", alt)


def formula(tex: str, *, display: bool) -> str:
    """A formula between its delimiters. `spell_line` gives an inline one dollars where it can."""
    lines = [line.rstrip() for line in tex.strip().split("\n") if line.strip()]
    if not lines:
        return ""
    if (len(lines[-1]) - len(lines[-1].rstrip("\\"))) % 2:
        lines[-1] += " {}"  # it ended in a control space
    if not display and "%" not in tex:
        lines = [" ".join(line.strip() for line in lines)]
    text = re.sub(r"(?m)^[ ]{0,3}(?=#|```|~~~)", "    ", "\n".join(lines))  # these would end it
    if not display:
        return rf"\({text}\)"
    if len(lines) > 1:
        text = f"\n{text}\n"
    return rf"\[{text}\]" if "$" in text else f"$${text}$$"


def code_span(code: str) -> str:
    code = code.replace("\n", " ")
    ticks = "`" * (_longest_run_of_ticks(code) + 1)
    padded = code.strip() and ("`" in (code[0], code[-1]) or code[0] == code[-1] == " ")
    return f"{ticks} {code} {ticks}" if padded else f"{ticks}{code}{ticks}"


def fence(code: str, language: str = "") -> str:
    ticks = "`" * max(3, _longest_run_of_ticks(code) + 1)
    is_carried_out = language.lower() in ("check", "plot", "math", "drill", "masks")
    return f"{ticks}{'text' if is_carried_out else language}\n{code}\n{ticks}"


def link_target(address: str) -> str:
    return re.sub(r"[\s()<>\\$`\"|{}]", lambda match: _percent_encoded(match[0]), address)


def prefixed(text: str, first: str, rest: str) -> str:
    """`text` as a list item or a quotation."""
    lines = text.split("\n")
    following = (rest + line if line else rest.rstrip() for line in lines[1:])
    return "\n".join([(first + lines[0]).rstrip(), *following])


def _percent_encoded(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode())


def _longest_run_of_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
