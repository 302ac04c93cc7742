"""What the way a symbol is written says about it, where no `let` line does."""

import re
from collections.abc import Iterable

from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.ellipsis import ELLIPSIS_INDEX
from proofdeck.algebra.syntax.operators import INTEGRALS, LOOPS
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, is_d, spell, split, walk
from proofdeck.algebra.syntax.tree import with_script

_FUNCTION_LETTERS = {*"fghFGHu", r"\delta", r"\phi", r"\varphi", r"\psi", r"\Phi", r"\sigma"}
_OPERATORS = ("D", "L", r"\mathcal{D}", r"\Delta")
LOSSES = frozenset({"l", "L", "J", "E", "C", r"\ell", r"\mathcal{L}"})
_COEFFICIENTS = {*"abcijkmnd", "e", r"\pi"}
COUNTERS = frozenset("ijklmn")
COUNTING_LIMITS = frozenset("nkmN")  # letters that tend to ∞ through the whole numbers


class Usage:
    def __init__(self, formulas: Iterable[Tokens]) -> None:
        self.bare: set[str] = set()  # written somewhere with no bracket after it
        self.bracketed: set[str] = set()
        self.primed: set[str] = set()  # differentiated, in any notation
        self.varied: set[str] = set()  # below the line of a derivative
        self.applied: set[str] = set()  # before a bracket that no product would need
        self.bare_labels: set[str] = set()  # the same two, of a name with its subscript
        self.evaluated: set[str] = set()  # before a bracket with one token in it
        self.applied_labels: set[str] = set()
        self.doubtful: set[str] = set()  # before a bracket that may hold arguments or a factor
        self.counters = set(COUNTERS)  # letters that can be indices
        self.subscripts: dict[str, list[Tokens]] = {}
        self.statistics: list[tuple[str, Tokens]] = []  # each E[…] or P(…), with its inside
        self.lone_ds = self.differentials = 0  # how often d stands as a letter, and before one
        self.transposes_only = True  # whether T appears only as a whole exponent
        self._entropies: list[Tokens] = []
        for tokens in formulas:
            self._scan(tokens)
        if len(self._entropies) > 1:  # one alone is being defined
            self.statistics += [("H", inside) for inside in self._entropies]

    def is_indexed(self, name: str) -> bool:
        """Whether some subscript of the name holds a counter, as in x_i but not x_1 or v_x."""
        for script in self.subscripts.get(name, ()):
            letters = {t.text for t in walk(script) if t.kind in (Tok.NAME, Tok.WORD, Tok.TEXT)}
            if letters and letters <= self.counters and spell(script) not in ("min", "in"):
                return True
        return False

    def _scan(self, row: Tokens) -> None:
        for position, token in enumerate(row):
            if token.kind in (Tok.NAME, Tok.WORD):
                self._note(token.text, row[position + 1 : position + 6])
            if token.text == "d" and token.kind == Tok.NAME:
                after = row[position + 1 : position + 2]
                is_operand = bool(after) and after[0].kind in (
                    Tok.NAME,
                    Tok.GROUP,
                    Tok.WORD,
                    Tok.FRAC,
                )
                is_operand = is_operand and not any(
                    t.is_op(",") for part in after[0].parts for t in part
                )
                self.lone_ds += not is_operand
                self.differentials += is_operand and not any(t.is_op(*INTEGRALS) for t in row)
            if token.is_op(r"\dots"):
                self.counters.add(ELLIPSIS_INDEX)
            if token.is_op(r"\cup", r"\cap"):
                self.statistics += [("P", side) for side in split(row, Tok.RELATION)]
            if token.is_op(*LOOPS):
                self._note_range(row[position + 1 : position + 3])
            if token.text == "^" and spell(token.parts[0]) in ("T", "-T"):
                continue
            self.transposes_only &= token.text != "T"
            for part in token.parts:
                is_derivative = token.kind == Tok.FRAC and all(
                    p and is_d(p[0]) for p in token.parts
                )
                if is_derivative and part is token.parts[1]:
                    self.varied |= {t.text for t in part}
                elif is_derivative:
                    self.primed |= {t.text for t in part[1:][-1:] if t.kind == Tok.NAME}
                self._scan(
                    part[2:]
                    if is_derivative and len(part) == 2
                    else tuple(t for t in part if not (is_derivative and is_d(t)))
                )

    def _note_range(self, scripts: Tokens) -> None:
        for script in scripts:
            if script.kind == Tok.SCRIPT:
                self.counters |= {t.text for t in script.parts[0] if t.kind == Tok.NAME}

    def _note(self, name: str, following: Tokens) -> None:
        if name.startswith((r"\dot{", r"\ddot{")):
            self.primed |= {name, name.partition("{")[2][:-1]}
        after, primed, exponent, whole = Token(Tok.END), False, "", name
        for after in (*following, Token(Tok.END)):
            if after.text == "_" or (after.text == "^" and _is_upper_index(after)):
                inside = after.parts[0]
                self.subscripts.setdefault(name, []).append(inside)
                if [token.kind for token in inside] == [Tok.NAME, Tok.OP, Tok.NUMBER] and inside[
                    1
                ].is_op("+", "-"):
                    self.counters.add(inside[0].text)  # as in x_{t+1}
                whole = with_script(name, "_", spell(inside)) if after.text == "_" else whole
            elif after.is_op("'") or (after.text == "^" and r"\prime" in spell(after.parts[0])):
                primed = True
                self.primed.add(name)
            elif after.text == "^":
                exponent = spell(after.parts[0])
            else:
                break
        if name in vocabulary.STATISTICS and after.text in ("|", "||"):  # as in E|X|
            self.statistics.append((vocabulary.STATISTICS[name], following))
        if after.kind != Tok.GROUP or after.text not in ("()", "[]", "{}"):
            if not primed:
                self.bare.add(name)
                self.bare_labels.add(whole)
            return
        inside = after.parts[0]
        self.bracketed.add(name)
        if name in vocabulary.STATISTICS:
            self.statistics.append((vocabulary.STATISTICS[name], inside))
        if name in ("H", "I") and all(is_capital(t.text) for t in inside if t.kind == Tok.NAME):
            self._entropies.append(inside)
        is_single = len([token for token in inside if token.text != "_"]) == 1
        bars = sum(token.is_op("|", r"\|", "||") for token in inside)
        is_list = bars == 1 or any(t.text in (",", ";", r"\mid", r"\parallel") for t in inside)
        is_operator = (
            name in _OPERATORS
            and {t.text for t in inside if t.kind == Tok.NAME} <= _FUNCTION_LETTERS
        )
        is_plain = not exponent and (is_single or is_operator or name in _FUNCTION_LETTERS)
        is_inverse = exponent == "-1" and is_single and name in _FUNCTION_LETTERS
        later = following[following.index(after) + 1 :]
        is_factor = bool(later) and (later[0].kind == Tok.GROUP or later[0].text == "^")
        if not exponent and not (is_factor or name in _COEFFICIENTS):
            self.doubtful.add(name)
        is_flat = not any(t.kind in (Tok.GROUP, Tok.FRAC) for t in inside)
        is_indexing = after.text == "[]" and is_flat and not exponent and name not in (r"\pi", "e")
        if is_indexing or (after.text == "()" and (is_list or primed or is_plain or is_inverse)):
            self.applied.add(name)
            self.evaluated |= {name} if is_single else set()
            self.applied_labels |= {whole} if is_single or is_list else set()
            if is_list:
                self.bare.discard(name)


def _is_upper_index(script: Token) -> bool:
    return len(script.parts[0]) == 1 and script.parts[0][0].text == "()"


def is_capital(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]", name))


def is_bold(name: str) -> bool:
    return r"\mathbf{" in name or r"\vec{" in name


def is_word(name: str) -> bool:
    return len(name) > 1 and name[:2].replace(" ", "a").isalpha()


def bold_forms(name: str) -> tuple[str, ...]:
    """The vectors and matrices whose entries a plain letter may name."""
    accent = re.fullmatch(r"(\\hat|\\bar|\\tilde)\{(.*)\}", name)
    if accent:
        return tuple(f"{accent[1]}{{{form}}}" for form in bold_forms(accent[2]))
    return (rf"\mathbf{{{name}}}", rf"\vec{{{name}}}")
