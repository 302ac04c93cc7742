"""Finds what a formula asserts: its chains of relations, and the conditions beside them."""

import re
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.library.relations import COMPARISONS
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, split, tokenize, walk

_PUNCTUATION = (".", ",", ";", ":", r"\checkmark", r"\square", r"\blacksquare", r"\Box")
_CONTINUING = ("+", "-", r"\pm", r"\mp", r"\cdot", r"\times", "/")
_RELATION_IN_TEXT = re.compile(r"[=<>≤≥≠]")
_ARROWS = {r"\to": "implies", r"\leftrightarrow": "iff"}
_PROPERTIES = {"even", "odd", "integer", "real", "positive", "constant"}


class Chain(NamedTuple):
    sides: tuple[Tokens, ...]
    relations: tuple[Token, ...]  # one fewer

    def between(self, first: int, last: int) -> "Chain":
        """From one side to another, both included."""
        return Chain(self.sides[first : last + 1], self.relations[first:last])


class Statement(NamedTuple):
    chain: Chain
    role: str  # "claim", "condition", "or" (an alternative to the last) or the arrow before it
    row: int


class _Clause(NamedTuple):
    tokens: Tokens
    after: str  # what parts it from the one before: a connective, ",", "gap", "row" or ""


def chain_of(tokens: Tokens) -> Chain:
    tilde = next((n for n, token in enumerate(tokens) if token.text == r"\sim"), 0)
    if sum(t.is_op("|", r"\mid") for t in tokens[:tilde]) == 1 and has_relation(tokens[:tilde]):
        tokens = (
            Token(Tok.GROUP, "()", (tokens[:tilde],), tokens[0].at),
            *tokens[tilde:],
        )  # X | Y = y
    relations = tuple(token for token in tokens if token.kind == Tok.RELATION)
    return Chain(tuple(split(tokens, Tok.RELATION)), relations)


def has_relation(tokens: Tokens) -> bool:
    return any(token.kind == Tok.RELATION for token in tokens)


def states_relation(tokens: Tokens) -> bool:
    connectives = {token.text for token in tokens if token.kind == Tok.CONNECTIVE}
    return bool(
        connectives & {"iff", "implies", "because"} or statements(tokens) or hidden_relation(tokens)
    )


def hidden_relation(tokens: Tokens) -> Token | None:
    """A relation where no statement can stand, such as in text or in a fraction."""
    for before, token in pairwise((Token(Tok.END), *tokens)):
        if token.kind == Tok.TEXT and _RELATION_IN_TEXT.search(token.text):
            return token
        is_argument = before.kind in (Tok.NAME, Tok.WORD, Tok.SCRIPT) or token.text == "{}"
        if token.kind == Tok.SCRIPT or (token.kind == Tok.GROUP and is_argument):
            continue
        for part in token.parts:
            if token.text not in ("cases", "dcases", "{.") and has_relation(part):
                return next(inner for inner in part if inner.kind == Tok.RELATION)
            if token.kind != Tok.TABLE and (found := hidden_relation(part)):
                return found
    return None


def trimmed(tokens: Tokens) -> Tokens:
    """Without the spacing and punctuation at either end."""
    start, end = 0, len(tokens)
    while start < end and tokens[start].kind in (Tok.GAP, Tok.ROW, Tok.CELL):
        start += 1
    while start < end and (
        tokens[end - 1].kind in (Tok.GAP, Tok.ROW, Tok.CELL) or tokens[end - 1].is_op(*_PUNCTUATION)
    ):
        end -= 1
    ends_a_question = end - start > 1 and tokens[end - 1].is_op("?")
    if ends_a_question and tokens[end - 2].kind in (Tok.NUMBER, Tok.NAME, Tok.GROUP):
        end -= 1
    return tokens[start:end]


def _as_limit(tokens: Tokens) -> Tokens:
    """Reads `f \\to a \\text{ as } x \\to c`, and an arrow with a label, as an equation."""
    place = next((n for n, token in enumerate(tokens) if token.text == r"\to"), 0)
    arrow, subject, rest = tokens[place:][:1], tokens[:place], tokens[place + 1 :]
    if not subject or has_relation(subject[-1:]):
        return tokens
    approach = arrow[0].parts[0] if arrow[0].parts else ()
    if approach and approach[0].text in vocabulary.TRANSFORMS and not has_relation(subject):
        return (
            *approach,
            Token(Tok.GROUP, "{}", (subject,)),
            Token(Tok.RELATION, "=", at=arrow[0].at),
            *rest,
        )
    if not _is_approach(approach):
        parts = (n for n, t in enumerate(rest) if t.text in ("as", ",", "if") or t.kind == Tok.GAP)
        end = next(parts, len(rest) - 1)
        later = dropwhile(lambda t: t.text in ("as", ",", "if") or t.kind == Tok.GAP, rest[end:])
        rest, approach = rest[:end], _unwrapped(tuple(later))
    if not _is_approach(approach) or not rest:
        return tokens
    *earlier, last = split(subject, Tok.RELATION)
    head = (
        Token(Tok.WORD, "lim"),
        Token(Tok.SCRIPT, "_", (approach,)),
        Token(Tok.GROUP, "()", (last,)),
    )
    before = (*subject, Token(Tok.ROW)) if earlier else ()
    return (*before, *head, Token(Tok.RELATION, "=", at=arrow[0].at), *rest)


def _is_approach(tokens: Tokens) -> bool:
    return [relation.text for relation in chain_of(tokens).relations] == [r"\to"]


def with_connectives(tokens: Tokens) -> Tokens:
    """An arrow between two statements joins them, as `\\implies` and `\\iff` do."""
    places = [n for n, token in enumerate(tokens) if token.kind == Tok.RELATION]
    found = list(tokens)
    if any(t.kind == Tok.CONNECTIVE and t.parts for t in tokens) and not all(
        map(has_relation, split(tokens, Tok.CONNECTIVE, "and", "or"))
    ):
        found = [t.parts[0][0] if t.kind == Tok.CONNECTIVE and t.parts else t for t in tokens]
    for before, place, after in zip(places, places[1:], places[2:], strict=False):
        are_statements = {tokens[before].text, tokens[after].text} <= {
            *COMPARISONS,
            r"\sim",
            r"\perp",
        }
        is_limit = tokens[place].parts and _is_approach(tokens[place].parts[0])
        if are_statements and tokens[place].text in _ARROWS and not is_limit:
            found[place] = Token(Tok.CONNECTIVE, _ARROWS[tokens[place].text], at=tokens[place].at)
    return tuple(found)


def statements(tokens: Tokens) -> list[Statement]:
    found: list[Statement] = []
    clauses, row = _joined(_clauses(_as_limit(with_connectives(_unwrapped(tokens))))), 0
    for clause in clauses:
        chain = chain_of(_with_kind(clause.tokens))
        row += clause.after == "row"
        if chain.relations:
            found.append(Statement(chain, _role(chain, clause.after, found), row))
    if (
        found
        and not has_relation(clauses[0].tokens)
        and clauses[0].after != "if"
        and all(_bounds_a_symbol(s.chain) for s in found)
    ):
        return [statement._replace(role="condition") for statement in found]  # of a bare expression
    if all(statement.role == "condition" for statement in found):
        # As in "for all x, …": what comes last is the claim.
        found[-1:] = [last._replace(role="claim") for last in found[-1:]]
    return found


def _with_kind(tokens: Tokens) -> Tokens:
    """Reads "for positive x" as `x \\in \\mathbb{R}^+`, and "for real x > 0" as `x > 0`."""
    if tokens[0].kind != Tok.KIND:
        return tokens
    if has_relation(tokens) and tokens[0].text == r"\mathbb{R}":
        return tokens[1:]
    member = (Token(Tok.RELATION, r"\in", at=tokens[0].at), Token(Tok.NAME, tokens[0].text))
    return (
        (*tokens[1:], *member)
        if not has_relation(tokens)
        else (member[1], Token(Tok.RELATION, r"\ni"), *tokens[1:])
    )


def _role(chain: Chain, after: str, earlier: list[Statement]) -> str:
    if after == "if":
        return "condition"
    if not earlier:
        return "claim"
    if after == "or" and earlier[-1].role == "condition":
        raise Unreadable(
            "a condition cannot hold `or`", chain.relations[0].at, "state each case apart"
        )
    if after in ("or", "implies", "iff", "because"):
        return after
    if after == "and" and earlier[-1].role == "condition":
        return "condition"
    return "condition" if after != "row" and _bounds_a_symbol(chain) else "claim"


def _bounds_a_symbol(chain: Chain) -> bool:
    """Whether it is of the kind of `x > 0`, `|r| < 1`, `ad \\ne bc` or `n = 1, 2, \\dots`."""
    relations = {relation.text for relation in chain.relations}
    if "=" in relations:
        return {r"\dots", ","} <= {token.text for token in chain.sides[-1]}
    if relations <= {r"\ne", r"\in"}:
        return any(token.kind == Tok.NAME for token in walk(chain.sides[0]))
    return any(_is_symbols(side) for side in chain.sides)


def _is_symbols(tokens: Tokens) -> bool:
    if len(tokens) == 1 and tokens[0].text == "||" and tokens[0].parts:
        tokens = tokens[0].parts[0]
    return any(token.kind == Tok.NAME for token in tokens) and all(
        token.kind == Tok.NAME or token.text in ("_", ",", "|") for token in tokens
    )


def _unwrapped(tokens: Tokens) -> Tokens:
    """Takes a statement, or a system of them, out of the brackets that hold all of it."""
    tokens = trimmed(tokens)
    if len(tokens) == 1 and tokens[0].kind in (Tok.GROUP, Tok.TABLE) and tokens[0].text != "{}":
        inside = _unwrapped(tokens[0].parts[0])
        if has_relation(inside):
            return inside
    return tokens


def _clauses(tokens: Tokens) -> list[_Clause]:
    clauses: list[_Clause] = []
    current: list[Token] = []
    after = ""

    def close(separator: str) -> None:
        nonlocal after
        if current:
            clauses.append(_Clause(tuple(current), after))
            current.clear()
            after = separator
        elif after in ("", ",", "gap") or separator not in (",", "gap", "row"):
            after = separator

    for before, token in pairwise((Token(Tok.END), *tokens)):
        if token.kind == Tok.CONNECTIVE:
            close(token.text)
        elif token.kind in (Tok.GAP, Tok.ROW):
            close(token.kind.value)
        elif token.kind == Tok.CELL:
            if has_relation(tuple(current)):
                close("gap")
        elif (
            token.is_op(":")
            and before.kind in (Tok.NUMBER, Tok.NAME)
            and not _is_label(current, after)
        ):
            current.append(token)  # a ratio, which the parser will refuse
        elif token.is_op(",", ";", ":", "."):
            close("," if token.text == "," else "gap")
        elif _is_aside(token, before, current):
            close("if")
            inner = _clauses(token.parts[0])
            clauses += [
                c if c.after == "," and not has_relation(c.tokens) else c._replace(after="if")
                for c in inner
            ]
            after = "gap"
        elif token.kind == Tok.TEXT and token.text.startswith("(") and token.text.endswith(")"):
            close("gap")
            current.append(token)
            close("gap")
        else:
            current.append(token)
    close("")
    return clauses


def _is_label(tokens: list[Token], after: str) -> bool:
    """Whether a colon after these introduces a statement, as after "for all x > 0"."""
    return after == "if" or (has_relation(tuple(tokens)) and not any(t.is_op(":") for t in tokens))


def _is_aside(token: Token, before: Token, current: list[Token]) -> bool:
    """Whether it is a condition in brackets, and not the argument of P."""
    if token.kind != Tok.GROUP or token.text != "()" or not has_relation(token.parts[0]):
        return False
    is_argument = before.kind in (Tok.NAME, Tok.WORD, Tok.SCRIPT) and not token.spaced
    return not current or (has_relation(tuple(current)) and not is_argument)


def _joined(clauses: list[_Clause]) -> list[_Clause]:
    """Mends the chains and lists that spacing, rows and commas have cut."""
    result: list[_Clause] = []
    for clause in clauses:
        first = clause.tokens[0]
        if not result:
            if not _is_remark(clause.tokens) or len(clauses) == 1 or _continues(clauses[1]):
                result.append(clause)
            continue
        last = result[-1]
        is_spacing = clause.after in ("gap", "row", ",")
        is_open = last.tokens[-1].kind == Tok.RELATION or last.tokens[-1].is_op(*_CONTINUING)
        if is_spacing and (is_open or first.kind == Tok.RELATION):
            repeats = is_open and first == last.tokens[-1]
            result[-1] = last._replace(tokens=last.tokens + clause.tokens[repeats:])
        elif _is_remark(clause.tokens):
            continue
        elif is_spacing and not (has_relation(last.tokens) and has_relation(clause.tokens)):
            if last.after == "if" and not has_relation(last.tokens) and _is_claim(clause):
                result[-1] = clause._replace(after="")
                continue
            comma = (Token(Tok.OP, ",", at=first.at),) if clause.after == "," else ()
            is_condition = has_relation(clause.tokens) and _bounds_a_symbol(chain_of(clause.tokens))
            if (
                (comma or (clause.after == "gap" and has_relation(last.tokens)))
                and _starts_next(clause, clauses)
            ) or (is_condition and not _is_symbols(last.tokens)):
                result.append(clause)
            else:
                result[-1] = last._replace(tokens=last.tokens + comma + clause.tokens)
        elif clause.after == "if" and not has_relation(clause.tokens) and _is_property(clause):
            result[-1] = last._replace(tokens=last.tokens + clause.tokens[-1:])
        else:
            result.append(clause)
    return result


def _continues(clause: _Clause) -> bool:
    return clause.tokens[0].kind == Tok.RELATION


def _is_claim(clause: _Clause) -> bool:
    chain = chain_of(clause.tokens)
    return bool(chain.relations) and not _bounds_a_symbol(chain)


def _starts_next(clause: _Clause, clauses: list[_Clause]) -> bool:
    """Whether it is the `a` of `…, a, b > 0`."""
    if has_relation(clause.tokens) or not _is_symbols(clause.tokens):
        return False
    later = clauses[next(n for n, other in enumerate(clauses) if other is clause) + 1 :]
    return bool(later) and later[0].after == "," and _is_symbols(chain_of(later[0].tokens).sides[0])


def _is_property(clause: _Clause) -> bool:
    """A condition in words stays with its claim, where the reader will refuse it."""
    return clause.tokens[-1].kind in (Tok.WORD, Tok.TEXT)


def _is_remark(tokens: Tokens) -> bool:
    """Words or an equation's number, such as "(chain rule)" or "(2)"."""
    if len(tokens) == 1 and tokens[0].kind == Tok.GROUP and tokens[0].text == "()":
        inside = tokens[0].parts[0]
        return _is_remark(inside) or (len(inside) == 1 and inside[0].kind in (Tok.NUMBER, Tok.OP))
    return (
        bool(tokens)
        and tokens[0].kind in (Tok.TEXT, Tok.WORD)
        and all(token.kind in (Tok.TEXT, Tok.WORD) for token in tokens)
        and not any(token.text in _PROPERTIES or token.text.isdigit() for token in tokens)
    )


def may_state_relation(tex: str) -> bool:
    """True also of a formula that is too large to tell."""
    try:
        return states_relation(tokenize(tex))
    except Unreadable:
        return True


def own_conditions(found: list[Statement], claim: Chain) -> list[Chain]:
    """Those before all claims, and the next run of conditions in the claim's own row."""
    place = next(n for n, statement in enumerate(found) if statement.chain is claim)
    row = [statement for statement in found[place:] if statement.row == found[place].row]
    following = dropwhile(lambda statement: statement.role != "condition", row)
    runs = (takewhile(lambda s: s.role == "condition", part) for part in (found, following))
    return [statement.chain for run in runs for statement in run]
