"""Turns TeX into what a reader sees: symbols, numbers, fractions, scripts and brackets.

Spacing, colour, sizes and bare braces leave no trace, since `2{a+b}` shows as 2a+b.
"""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.kinds import Kind
from proofdeck.algebra.library.relations import NEGATIONS, SPELLINGS
from proofdeck.algebra.syntax import vocabulary

MAX_LENGTH = 10_000
MAX_DEPTH = 40
MAX_DIGITS = 400

_PIECE = re.compile(r"%[^\n]*|\\(?:[a-zA-Z]+|.)|\S", re.DOTALL)
_NUMBER = re.compile(r"\d+(?:(?:\{,\}|\\,|\\ |~)\d{3}(?!\d))*(?:(?:\.|\{,\})\d+)?|\.\d+", re.ASCII)
# 2e-1 may be 2e − 1, but nobody writes 1e or 2.5e for a multiple of e.
_SCIENTIFIC = re.compile(r"(\d*\.\d+|1|\d+(?=[eE]\d))[eE]([-+]?\d{1,3})(?![\w.^])", re.ASCII)
_REPEATING = re.compile(r"(\d{1,9})\.(\d{0,9})\\(?:overline|bar|dot) ?\{?(\d{1,20})\}?", re.ASCII)
_BARE_WORD = re.compile(  # as in `Var(X)`, typed with no backslash
    r"(?<![a-zA-Z])(?:[Vv]ar|[Cc]ov|(?:sin|cos|tan)h?|log|ln|exp|det|max|min|gcd|GCD|lcm)(?=\s*(?:[(\[]|\\left))"
)
_THOUSANDS = re.compile(r"(?<!^0)(?:\{,\}|\\,|\\ |~)(?=\d{3}(?!\d))")
_UNDERLINED = re.compile(r"\s*\{\s*(\\underline|\\overline)\s*\{")
_CALL = re.compile(r"\s*[A-Z]\s*(?:\(|\\left)")  # the angle of H(ω) is its argument
_INDEPENDENT = re.compile(r"i\.?i\.?d\.?|ind(ep)?\.?", re.IGNORECASE)
_LENGTH = re.compile(r"\s*-?[\d.]+\s*[a-z]{2}")
_ROW_SPACE = re.compile(r"\*?(\[\s*-?[\d.]+\s*[a-z]{2}\s*\])?")
_TEXT_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_SKIPS = {r"\kern", r"\mkern", r"\hskip", r"\mskip"}
_SEPARATORS = {"&": "cell", "\\\\": "row", r"\cr": "row", r"\quad": "gap", r"\qquad": "gap"}
_BARS = {"|": "|", r"\|": "‖"}


class Tok(Kind):
    """What a token is."""

    END = "end"  # no token at all
    NUMBER = "number"
    NAME = "name"  # one letter, with its font and accent
    WORD = "word"
    TEXT = "text"
    OP = "op"  # any other sign
    RELATION = "relation"
    CONNECTIVE = "connective"
    KIND = "kind"  # a set of numbers that is named in words
    OPEN = "open"
    CLOSE = "close"
    GROUP = "group"
    SCRIPT = "script"
    FRAC = "frac"
    BINOM = "binom"
    SQRT = "sqrt"
    ACCENT = "accent"
    TABLE = "table"
    GAP = "gap"
    ROW = "row"
    CELL = "cell"


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one is slow to make
class Token:
    kind: Tok
    text: str = ""
    parts: tuple[tuple["Token", ...], ...] = ()
    at: int = field(default=0, compare=False)
    spaced: bool = field(default=False, compare=False)  # a visible space comes before it

    def is_op(self, *texts: str) -> bool:
        return self.kind is Tok.OP and self.text in texts


Tokens = tuple[Token, ...]
_COMMANDS = {Tok.FRAC: r"\frac", Tok.BINOM: r"\binom", Tok.SQRT: r"\sqrt"}
_IN_DIFFERENTIAL = (Tok.NAME, Tok.SCRIPT, Tok.GROUP, Tok.WORD)


@lru_cache(maxsize=4096)
def tokenize(tex: str) -> Tokens:
    if len(tex) > MAX_LENGTH:
        message = f"the formula is longer than {MAX_LENGTH:,} characters"
        raise Unreadable(message, hint="split it into shorter ones")
    lexer = _Lexer(tex)
    return _nest(lexer.run("")) + _nest(lexer.labelled)


def split(tokens: Tokens, kind: Tok, *texts: str) -> list[Tokens]:
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == kind and (not texts or token.text in texts):
            pieces.append([])
        else:
            pieces[-1].append(token)
    return [tuple(piece) for piece in pieces]


def walk(tokens: Tokens) -> list[Token]:
    found = []
    for token in tokens:
        found.append(token)
        for part in token.parts:
            found += walk(part)
    return found


def spell(tokens: Tokens) -> str:
    """Enough of the TeX to tell one label from another, and to name a token in a message."""
    return "".join([_spell(token) if token.parts else token.text for token in tokens])


def _spell(token: Token) -> str:
    parts = [spell(part) for part in token.parts]
    if token.kind == Tok.GROUP:
        return token.text[0] + parts[0] + token.text[1]
    head = _COMMANDS.get(token.kind, token.text)
    return head + "".join(f"{{{part}}}" for part in parts if part)


class _Lexer:
    def __init__(self, tex: str) -> None:
        self.tex = tex
        self.position = 0
        self.depth = 0
        self.labelled: list[Token] = []  # a further row for each brace whose label starts with =

    def take(self) -> tuple[str, int]:
        while match := _PIECE.search(self.tex, self.position):
            self.position = match.end()
            if match[0][0] != "%":
                return ("\\ " if match[0][1:].isspace() else match[0]), match.start()
        self.position = len(self.tex)
        return "", self.position

    def accept(self, wanted: str) -> bool:
        before = self.position
        if self.take()[0] == wanted:
            return True
        self.position = before
        return False

    def run(self, end: str) -> list[Token]:
        """The tokens up to the piece `end`."""
        tokens: list[Token] = []
        spaced = False
        while (found := self.take())[0] not in (end, ""):
            piece, at = found
            if piece in vocabulary.THIN_SPACES:
                if spaced and piece != r"\," and tokens and tokens[-1].kind != Tok.GAP:
                    tokens.append(Token(Tok.GAP, at=at))
                spaced = True
            elif piece in vocabulary.INFIX_FRACTIONS:
                parts = (_nest(tokens), _nest(self.deeper(end, at)))
                return [Token(Tok(vocabulary.INFIX_FRACTIONS[piece]), "", parts, at)]
            elif piece in vocabulary.FONT_SWITCHES:
                return tokens + _in_font(vocabulary.FONTS[piece], self.deeper(end, at))
            else:
                if repeating := _REPEATING.match(self.tex, at):
                    self.position = repeating.end()
                    new = [_repeating(repeating)]
                elif scientific := _SCIENTIFIC.match(self.tex, at):
                    self.position = scientific.end()
                    power = _Lexer(rf"\times 10^{{{scientific[2]}}}").run("")
                    new = [_number(scientific[1], at), *(replace(t, at=at) for t in power)]
                elif number := _NUMBER.match(self.tex, at):
                    self.position = number.end()
                    new = [_number(number[0], at)]
                elif word := _BARE_WORD.match(self.tex, at):
                    self.position = word.end()
                    new = [Token(Tok.WORD, word[0], at=at)]
                else:
                    new = self.read(piece, at)
                if new and spaced:
                    new[0], spaced = replace(new[0], spaced=True), False
                for token in new:
                    _append(tokens, token)
        return tokens

    def deeper(self, end: str, at: int) -> list[Token]:
        self.descend(at)
        tokens = self.run(end)
        self.depth -= 1
        return tokens

    def descend(self, at: int) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise _too_deep(at)

    def argument(self) -> list[Token]:
        piece, at = self.take()
        if piece == "{":
            return self.deeper("}", at)
        self.descend(at)
        tokens = self.read(piece, at)
        self.depth -= 1
        return tokens

    def verbatim(self) -> str:
        piece, _ = self.take()
        if piece != "{":
            return piece
        start, depth = self.position, 1
        for match in _TEXT_BRACE.finditer(self.tex, start):
            depth += {"{": 1, "}": -1}.get(match[0], 0)
            if not depth:
                self.position = match.end()
                return self.tex[start : match.start()]
        self.position = len(self.tex)
        return self.tex[start:]

    def skip(self, pattern: re.Pattern[str]) -> None:
        if match := pattern.match(self.tex, self.position):
            self.position = match.end()

    def read(self, piece: str, at: int) -> list[Token]:
        if piece == "{":
            return self.deeper("}", at)
        if piece.isascii() and piece.isdigit():
            return [Token(Tok.NUMBER, piece, at=at)]
        if piece.isalpha() or piece in vocabulary.LETTERS:
            return [Token(Tok.NAME, piece, at=at)]
        if piece in ("^", "_"):
            if falling := piece == "^" and _UNDERLINED.match(self.tex, self.position):
                self.position = falling.end()
                count = _nest(self.deeper("}", at))
                self.accept("}")
                return [
                    Token(Tok.SCRIPT, piece, ((Token(Tok.ACCENT, falling[1], (count,), at),),), at)
                ]
            return [Token(Tok.SCRIPT, piece, (_nest(self.argument()),), at)]
        if piece in _SEPARATORS:
            if piece == "\\\\":
                self.skip(_ROW_SPACE)
            return [Token(Tok(_SEPARATORS[piece]), at=at)]
        if piece in SPELLINGS:
            return [Token(Tok.RELATION, SPELLINGS[piece], at=at)]
        if piece in vocabulary.CONNECTIVES:
            sign = ((Token(Tok.OP, piece, at=at),),)  # ∧ may yet turn out to be a product
            name = vocabulary.CONNECTIVES[piece]
            return [Token(Tok.CONNECTIVE, name, sign * (name in ("and", "or")), at)]
        if piece == r"\angle" and _CALL.match(self.tex, self.position):
            return [Token(Tok.WORD, "arg", at=at)]
        if piece in vocabulary.OPERATOR_COMMANDS:
            return [Token(Tok.WORD, piece[1:], at=at)]
        piece = vocabulary.SYMBOLS.get(piece, piece)
        if piece in vocabulary.OPENING:
            return [Token(Tok.OPEN, vocabulary.OPENING[piece], at=at)]
        if piece in vocabulary.CLOSING:
            return [Token(Tok.CLOSE, vocabulary.CLOSING[piece], at=at)]
        return self.command(piece, at)

    def command(self, piece: str, at: int) -> list[Token]:
        if piece in vocabulary.INVISIBLE or piece in vocabulary.THIN_SPACES or piece in _SKIPS:
            if piece in _SKIPS:
                self.skip(_LENGTH)
            return []
        if piece in vocabulary.INVISIBLE_WITH_ARGUMENT or piece == r"\hspace":
            self.accept("*")
            if self.accept("["):
                self.deeper("]", at)
            self.verbatim()
            return [Token(Tok.GAP, at=at)] if piece == r"\hspace" else []
        if piece in vocabulary.DECORATIONS:
            return self.decorated(piece, at)
        if piece == r"\left":  # a group of its own, as far as `\over` reaches
            return [*self.sized(piece), *self.deeper(r"\right", at), *self.sized(r"\right")]
        if piece in vocabulary.SIZES:
            return self.sized(piece)
        if piece in vocabulary.FONTS:
            self.accept("*")
            return _in_font(vocabulary.FONTS[piece], self.argument())
        if piece in vocabulary.TEXTS:
            return _text(self.verbatim(), at, bold=piece == r"\textbf")
        if piece in vocabulary.ACCENTS:
            return _accented(vocabulary.ACCENTS[piece], self.argument(), at)
        if piece in vocabulary.FRACTIONS:
            parts = (_nest(self.argument()), _nest(self.argument()))
            return [Token(Tok(vocabulary.FRACTIONS[piece]), "", parts, at)]
        if piece == r"\sqrt":
            degree = _nest(self.deeper("]", at)) if self.accept("[") else ()
            return [Token(Tok.SQRT, "", (_nest(self.argument()), degree), at)]
        if piece in (r"\overset", r"\stackrel", r"\underset"):
            return _stacked(piece, _nest(self.argument()), self.argument(), at)
        if piece in (r"\xrightarrow", r"\xlongequal", r"\xleftrightarrow"):
            below = self.deeper("]", at) if self.accept("[") else []
            arrow = Token(Tok.RELATION, "=" if piece == r"\xlongequal" else r"\to", at=at)
            return _stacked(r"\overset", _nest(self.argument() or below), [arrow], at)
        if piece == r"\begin":
            return self.environment(at)
        return [Token(Tok.OP, piece, at=at)]

    def decorated(self, piece: str, at: int) -> list[Token]:
        for _ in range(vocabulary.DECORATIONS[piece]):
            self.verbatim()
        if piece in (r"\bbox", r"\smash", r"\enclose") and self.accept("["):
            self.deeper("]", at)
        tokens = self.argument()
        if piece.endswith("brace") and self.accept("_" if piece == r"\underbrace" else "^"):
            label = self.argument()
            is_naming = all(t.kind in (Tok.NAME, Tok.SCRIPT) for t in label[1:]) or any(
                t.kind in (Tok.WORD, Tok.TEXT) for t in label
            )
            if label[:1] == [Token(Tok.RELATION, "=")] and not is_naming:
                self.labelled += [Token(Tok.ROW), *tokens, *label]
        return tokens

    def sized(self, size: str) -> list[Token]:
        piece, at = self.take()
        piece = {"<": r"\langle", ">": r"\rangle"}.get(piece) or vocabulary.SYMBOLS.get(
            piece, piece
        )
        opens, closes = size == r"\left" or size[-1] == "l", size == r"\right" or size[-1] == "r"
        if (opens or closes) and piece in (*_BARS, "."):
            return [Token(Tok.OPEN if opens else Tok.CLOSE, _BARS.get(piece, "."), at=at)]
        return self.read(piece, at) if piece not in ("", ".") else []

    def environment(self, at: int) -> list[Token]:
        name = self.verbatim().rstrip("*")
        if name in ("array", "alignat", "alignedat", "subarray"):
            self.verbatim()
        tokens = self.deeper(r"\end", at)
        self.verbatim()
        holds_equations = name in ("array", "matrix") and any(
            token.kind == Tok.RELATION for token in _nest(tokens)
        )
        if name in vocabulary.CASES or (name in vocabulary.MATRICES and not holds_equations):
            return [Token(Tok.TABLE, name, (_nest(tokens),), at)]
        return tokens


def _too_deep(at: int) -> Unreadable:
    return Unreadable(f"the formula nests more than {MAX_DEPTH} deep", at, "name some of its parts")


def _number(text: str, at: int) -> Token:
    if len(text) > MAX_DIGITS:
        raise Unreadable(f"the number has more than {MAX_DIGITS} digits", at)
    return Token(Tok.NUMBER, _THOUSANDS.sub("", text).replace("{,}", "."), at=at)


def _repeating(match: re.Match[str]) -> Token:
    (whole, fixed, period), at = match.groups(), match.start()
    above = int(whole + fixed + period) - int(whole + fixed)
    below = "9" * len(period) + "0" * len(fixed)
    return Token(Tok.FRAC, "", ((_number(str(above), at),), (_number(below, at),)), at)


def _append(tokens: list[Token], token: Token) -> None:
    """Adds a token, or joins it to the last where the two show as one."""
    last = tokens[-1] if tokens else Token(Tok.END)
    pair = (last.text, token.text)
    if last.kind == token.kind == Tok.NUMBER and not token.spaced and "." not in token.text:
        tokens[-1] = _number(last.text + token.text, last.at)
    elif last.kind == token.kind == Tok.WORD and pair in (("arg", "min"), ("arg", "max")):
        tokens[-1] = replace(last, text=last.text + token.text)
    elif token.is_op(r"\angle") and last.kind in (Tok.NUMBER, Tok.SQRT, Tok.FRAC):  # a phasor
        tokens.append(replace(token, kind=Tok.WORD, text="cis"))
    elif last.is_op(r"\not") and token.kind == Tok.RELATION:
        tokens[-1] = replace(token, text=NEGATIONS.get(token.text, r"\not" + token.text))
    elif last.text == r"\Delta" and token.kind == Tok.NAME:
        tokens[-1] = replace(last, text=rf"\Delta {token.text}")
    elif token.kind == Tok.WORD and pair in ((r"\mathbb{V}", "ar"), (r"\mathbb{C}", "ov")):
        tokens[-1] = replace(last, kind=Tok.WORD, text=last.text[-2] + token.text)
    elif pair == (r"\mathcal{F}", r"\mathcal{T}") or pair == (r"\mathcal{L}", r"\mathcal{T}"):
        pass
    elif last.is_op(":") and token.kind == Tok.RELATION and token.text == "=":
        tokens[-1] = token
    elif last.kind == token.kind == Tok.RELATION and pair in (("<", "="), (">", "=")):
        tokens[-1] = replace(last, text=r"\le" if last.text == "<" else r"\ge")
    elif last.kind == Tok.RELATION and pair in (("=", ":"), ("=", "="), (r"\perp", r"\perp")):
        pass
    elif last.is_op(".", r"\dots") and token.is_op("."):
        tokens[-1] = replace(last, text=r"\dots")
    elif last.is_op("|") and token.is_op("|") and token.at == last.at + 1:
        tokens[-1] = replace(last, text="||")
    else:
        tokens.append(token)


def _in_font(font: str, tokens: list[Token]) -> list[Token]:
    if font == r"\mathrm":
        return _upright(tokens)
    return [
        replace(token, kind=Tok.NAME, text=_with_font(font, token.text))
        if token.kind == Tok.NAME
        or (token.kind == Tok.NUMBER and tokens == [token] and _is_bit(token))
        else token
        for token in tokens
    ]


def _is_bit(token: Token) -> bool:
    return token.text in ("0", "1")


def _with_font(font: str, name: str) -> str:
    """Fonts go inside accents, so that a bold ŵ has one name however it is typed."""
    head, brace, rest = name.partition("{")
    if head in vocabulary.ACCENTS:
        return f"{head}{brace}{_with_font(font, rest[:-1])}}}"
    return name if head == font else f"{font}{{{name}}}"


def _upright(tokens: list[Token]) -> list[Token]:
    """Upright letters run together into words. One alone is the letter itself."""
    result: list[Token] = []
    for token in tokens:
        last = result[-1] if result else Token(Tok.END)
        joins = last.kind in (Tok.NAME, Tok.WORD) and last.text.isalpha() and token.text.isalpha()
        if (
            joins
            and token.kind in (Tok.NAME, Tok.WORD)
            and (not token.spaced or last.text == "arg")
        ):
            result[-1] = replace(last, kind=Tok.WORD, text=last.text + token.text)
        else:
            result.append(token)
    if len(result) == 1 and result[0].kind == Tok.WORD and re.fullmatch("d[a-z]", result[0].text):
        return tokens
    return result


def _text(text: str, at: int, bold: bool) -> list[Token]:
    bare = " ".join(text.replace("~", " ").replace("\\ ", " ").split())
    found = re.findall(r"[a-z]+", bare.lower())
    if not bare:
        return []
    if bare[0] in ",;" and bare[1:]:
        return [Token(Tok.OP, bare[0], at=at), *_text(bare[1:], at, bold)]
    if len(bare) == 1 and bare.isalpha():
        return [Token(Tok.NAME, _with_font(r"\mathbf", bare) if bold else bare, at=at)]
    if bare in ("=", "<", ">"):
        return [Token(Tok.RELATION, bare, at=at)]
    if bare in (",", ".", ";", "?"):
        return [Token(Tok.OP, bare, at=at)]
    if len(bare) < 3 and not any(character.isalnum() for character in bare):
        return [Token(Tok.TEXT, f"“{bare}”", at=at)]
    if "$" in bare and bare.count("$") % 2 == 0:
        pieces = bare.split("$")
        return [
            replace(token, at=at)
            for number, piece in enumerate(pieces)
            for token in (_Lexer(piece).run("") if number % 2 else _text(piece, at, bold))
        ]
    if re.fullmatch(r"[^=<>$]+:", bare):
        return [Token(Tok.GAP, at=at)]  # a label
    if re.fullmatch(r"[a-zA-Z ,]+", bare) and found:
        if found in (["and"], ["but"], ["because"], ["while"], ["whereas"], ["or"]):
            return [Token(Tok.CONNECTIVE, "or" if found == ["or"] else "and", at=at)]
        if found in (["iff"], ["if", "and", "only", "if"]):
            return [Token(Tok.CONNECTIVE, "iff", at=at)]
        if found in (["so"], ["then"], ["hence"], ["thus"], ["therefore"], ["implies"]):
            return [Token(Tok.CONNECTIVE, "implies", at=at)]
        kind = " ".join(
            word.removesuffix("s") for word in found if word not in vocabulary.CONDITION_WORDS
        )
        if not kind:
            return [Token(Tok.CONNECTIVE, "if", at=at)]
        if found[0] in vocabulary.CONDITION_WORDS and kind in vocabulary.KINDS_IN_WORDS:
            return [
                Token(Tok.CONNECTIVE, "if", at=at),
                Token(Tok.KIND, vocabulary.KINDS_IN_WORDS[kind], at=at),
            ]
    if bare.replace(" ", "") in vocabulary.OPTIMA:
        bare = bare.replace(" ", "")
    return [Token(Tok.WORD if bare.isalpha() else Tok.TEXT, bare, at=at)]


def _accented(accent: str, tokens: list[Token], at: int) -> list[Token]:
    if tokens == [Token(Tok.RELATION, r"\sim")]:
        return [Token(Tok.RELATION, r"\asymp", at=at)]
    if tokens == [Token(Tok.NUMBER, "0")] and accent == r"\vec":
        return [Token(Tok.NAME, r"\mathbf{0}", at=at)]
    if tokens and tokens[0].kind == Tok.NAME and all(token.text == "_" for token in tokens[1:]):
        return [Token(Tok.NAME, f"{accent}{{{tokens[0].text}}}", at=at), *tokens[1:]]
    return [Token(Tok.ACCENT, accent, (_nest(tokens),), at)]


def _stacked(command: str, label: Tokens, base: list[Token], at: int) -> list[Token]:
    if len(base) == 1 and base[0].kind in (Tok.RELATION, Tok.CONNECTIVE):
        if label and label[0].text in vocabulary.TRANSFORMS and base[0].text != "=":
            return [Token(Tok.RELATION, r"\to", (label,), at)]
        if base[0].text == r"\sim" and not _INDEPENDENT.fullmatch(spell(label)):
            return [replace(base[0], text=r"\asymp")]  # approximately, or under a hypothesis
        if base[0].text in (r"\to", r"\sim"):
            return [replace(base[0], parts=(label,))]
        asked = label in ((Token(Tok.OP, "?"),), (Token(Tok.OP, "!"),))
        return [Token(Tok.RELATION, rf"\overset{{{label[0].text}}}{{=}}", at=at)] if asked else base
    return [*base, Token(Tok.SCRIPT, "_" if command == r"\underset" else "^", (label,), at)]


def _nest(tokens: list[Token]) -> Tokens:
    """Gathers what stands between brackets. A bracket with no partner stays a token."""
    result: list[Token] = []
    opened: list[int] = []
    for token in tokens:
        is_bar = token.text in ("|", "‖")
        partner = result[opened[-1]].text if opened else ""
        if token.kind == Tok.CLOSE and partner and (not is_bar or partner in (token.text, ".")):
            start = opened.pop()
            inside = tuple(result[start + 1 :])
            result[start:] = [
                replace(result[start], kind=Tok.GROUP, text=partner + token.text, parts=(inside,))
            ]
            continue
        if token.kind == Tok.CLOSE and is_bar:
            token = replace(token, kind=Tok.OP, text="|" if token.text == "|" else r"\|")
        elif token.kind == Tok.OPEN:
            opened.append(len(result))
            if len(opened) > MAX_DEPTH:
                raise _too_deep(token.at)
        result.append(token)
    return _with_fractions(tuple(result))


def is_d(token: Token) -> bool:
    return (token.kind, token.text) in ((Tok.NAME, "d"), (Tok.OP, r"\partial"))


def _with_fractions(tokens: Tokens) -> Tokens:
    """Writes dy/dx and d/dx as the fractions that they are."""
    for slash in (
        n for n, token in enumerate(tokens[:-2]) if token.text == "/" and is_d(tokens[n + 1])
    ):
        start, end = slash - 1, slash + 1
        while (
            start > 0
            and slash - start < 5
            and not is_d(tokens[start])
            and tokens[start].kind in _IN_DIFFERENTIAL
        ):
            start -= 1
        while end + 1 < len(tokens) and is_d(tokens[end]) and tokens[end + 1].kind == Tok.NAME:
            end += 2
            while end < len(tokens) and tokens[end].kind == Tok.SCRIPT:
                end += 1
            if tokens[slash + 1].text == "d":
                break
        if start >= 0 and is_d(tokens[start]) and end > slash + 1:
            fraction = Token(
                Tok.FRAC, "", (tokens[start:slash], tokens[slash + 1 : end]), tokens[start].at
            )
            return (*tokens[:start], fraction, *_with_fractions(tokens[end:]))
    return tokens
