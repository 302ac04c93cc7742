"""Has the checker prove that two placed forms are equal."""

from proofdeck.algebra.check.formula import judge
from proofdeck.algebra.core.results import Line, Result
from proofdeck.algebra.definitions.binding import bind
from proofdeck.algebra.definitions.notation import symbols_in
from proofdeck.algebra.definitions.variants import Setting, Variant, read
from proofdeck.algebra.library.definitions import Role
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax

_LETTERS = "abcuvwxyzrsgh"
_INDICES = "ijklmt"
_ENTRIES = "pqo"
_KINDS = {"count": "nonnegative integer", "bit": "integer", "distribution": "positive"}
_TEMPLATES = {
    Node.NEG: "-{}",
    Node.DIV: r"\frac{{{}}}{{{}}}",
    Node.POW: "{}^{{{}}}",
    Node.MARK: r"{}^\top",
    Node.NORM: r"\lVert {} \rVert_{{{}}}",
    Node.FLOOR: r"\lfloor {} \rfloor",
    Node.BINOM: r"\binom{{{}}}{{{}}}",
    "pi": r"\pi",
    "abs": r"\lvert {} \rvert",
    "frobenius": r"\lVert {} \rVert_F",
    "factorial": "{}!",
    "gamma": r"\Gamma({})",
    "normal cdf": r"\Phi({})",
}
_JOINTS = {
    Node.ADD: " + ",
    Node.MUL: " ",
    Node.DOT: r" \cdot ",
    Node.AND: r" \land ",
    Node.OR: r" \lor ",
}


def prove(form: Syntax, variant: Variant) -> Result:
    setting = variant.setting
    used = sorted({symbol.text for side in (form, variant.placed) for symbol in symbols_in(side)})
    letters = dict(zip(used, _LETTERS, strict=False))
    left, right = _tex(form, letters), _tex(variant.placed, letters)
    if left == right:
        return Result("proved")
    lines = [line for name in used for line in _declaration(letters[name], setting.roles[name])]
    for condition in (*_premises(setting, used), *_off_the_joints(variant.placed)):
        lines.append(Line("given", _tex(condition, letters)))
    # The 0 keeps a lone letter from being taken for a name that is being defined.
    return judge(f"0 + {left} = {right}", lines)


def _premises(setting: Setting, used: list[str]) -> list[Syntax]:
    bound = [bind(read(setting.definition.name, tex)) for tex in setting.definition.given]
    return [setting.place(each.form) for each in bound if set(each.ranks) <= set(used)]


def _off_the_joints(form: Syntax) -> list[Syntax]:
    """The value just where two cases meet is a matter of convention."""
    return [
        Syntax(Node.CHAIN, pair, r"\ne")
        for condition in (form.args[1::2] if form.op == Node.CASES else ())
        if condition.op == Node.CHAIN and "=" not in condition.text
        for pair in zip(condition.args, condition.args[1:], strict=False)
    ]


def _declaration(letter: str, role: Role) -> list[Line]:
    kind = _KINDS.get(role.kind, role.kind)
    sizes = ", ".join(role.axes)
    premise = ""
    if role.kind == "distribution" and not role.axes:
        kind = "probability"
    if role.kind == "identity":
        kind, premise = f"matrix({sizes})", rf"{letter} = \mathbf{{I}}"
    elif role.kind == "covariance":
        kind = f"positive definite matrix({sizes})"
    elif role.kind == "bit" and not role.axes:
        premise = rf"{letter} \in \{{0, 1\}}"
    elif role.axes and role.kind == "real":
        kind = f"{'matrix' if role.axes[1:] else 'vector'}({sizes})"
    else:
        kind = "".join(f"sequence({axis}) of " for axis in role.axes) + kind
        if role.kind == "distribution" and len(role.axes) == 1:
            premise = rf"\sum_i {letter}_i = 1"
    return [Line("let", f"{letter} : {kind}"), *([Line("given", premise)] if premise else [])]


def _tex(node: Syntax, letters: dict[str, str], scope: tuple[str, ...] = ()) -> str:
    match node.op:
        case Node.NUMBER | Node.ITEM:
            return node.text
        case Node.NAME:
            indices = "".join(
                _ENTRIES[int(index.text) % len(_ENTRIES)]
                if index.op == Node.NUMBER
                else _INDICES[len(scope) - 1 - scope[::-1].index(index.text)]
                for index in node.args
            )
            return letters[node.text] + (f"_{{{indices}}}" if indices else "")
        case Node.SUM | Node.PROD | Node.OPTIMUM:
            body, index, length = node.args
            limits = "" if node.text else f"=1}}^{{{length.text}"
            inside = _tex(body, letters, (*scope, index.text))
            return rf"\{node.text or node.op.value}_{{{_INDICES[len(scope)]}{limits}}} ({inside})"
    parts = [r"\text{otherwise}" if a == NOTHING else _tex(a, letters, scope) for a in node.args]
    if node.op == Node.CASES:
        rows = r" \\ ".join(f"{a} & {b}" for a, b in zip(parts[::2], parts[1::2], strict=True))
        return rf"\begin{{cases}} {rows} \end{{cases}}"
    if node.op == Node.CHAIN:
        relations = [*node.text.split(), ""]
        return " ".join(f"{a} {b}" for a, b in zip(parts, relations, strict=True))
    if node.op in (Node.AND, Node.OR):
        return _JOINTS[node.op].join(parts)
    grouped = [f"({part})" for part in parts]
    if node.op in _JOINTS:
        return _JOINTS[node.op].join(sorted(grouped) if node.op == Node.ADD else grouped)
    if node.op in (Node.POW, Node.NORM):
        grouped[1] = parts[1]
    if template := _TEMPLATES.get(node.text or node.op):
        return template.format(*grouped)
    return rf"\operatorname{{{node.text}}}({', '.join(parts)})"
