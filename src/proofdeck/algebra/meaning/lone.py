"""Tells the left side of a definition from that of a claim."""

import re

from proofdeck.algebra.errors import Unreadable
from proofdeck.algebra.meaning.distributions import NAMES
from proofdeck.algebra.meaning.information import DIVERGENCES, names_law
from proofdeck.algebra.meaning.kinds import Kind
from proofdeck.algebra.meaning.setting import CONSTANTS, SPECIAL_FUNCTIONS, Setting, parameters
from proofdeck.algebra.meaning.usage import bold_forms
from proofdeck.algebra.reading import vocabulary as words
from proofdeck.algebra.reading.parser import parse
from proofdeck.algebra.reading.syntax import NOTHING, Syntax, label, names_in, stem
from proofdeck.algebra.reading.tokens import Tokens

_FONT = re.compile(r"\\math[a-z]+|\\vec|[{}]|(?<=\\)var")


def subject_of(tokens: Tokens) -> Syntax | None:
    """The side as it reads if every symbol before a bracket is a function."""
    try:
        return parse(tokens, lambda name, base: base not in words.FUNCTIONS)
    except Unreadable:
        return None


def is_lone_name(setting: Setting, tokens: Tokens) -> bool:
    """Whether it is a name, such as x or f(x), unknown to the checker and to every `given`."""
    node = subject_of(tokens)
    return node is not None and all(_is_new(setting, item) for item in node.bare().items())


def _is_new(setting: Setting, node: Syntax) -> bool:
    if node.op == "call":
        return _is_new_function(setting, node)
    if setting.partials(node):
        return False
    if node.op == "bar":
        return node.text not in setting.values and not _has_known_bar(setting, names_in(node))
    if node.op == "upper":
        return _is_new(setting, node.args[0])
    name, base = label(node), stem(node)
    if (
        not name
        or _is_known(setting, name)
        or (name not in setting.kinds and _is_known(setting, base, node))
    ):
        return False
    if node.op == "mark":
        is_operation = node.text in (r"\top", r"\circ") or _has_known_bar(
            setting, {label(node.args[0])}
        )
        return not is_operation or name in setting.kinds
    if node.op == "prime":
        return _is_new(setting, node.args[0]) and not setting.is_function(label(node.args[0]), "")
    accent, _, rest = base.partition("{")
    if accent == r"\bar" and name not in setting.kinds:
        return not _has_known_bar(setting, {rest[:-1]})
    return accent not in (r"\dot", r"\ddot") or not setting.defines(rest[:-1])


def _is_known(setting: Setting, name: str, scripted: Syntax | None = None) -> bool:
    if scripted is not None and scripted.op == "sub":
        owners = (name, name.upper(), *bold_forms(name), *bold_forms(name.upper()))
        is_entry = any(
            o in setting.values and (o in setting.kinds or o != name)
            for o in owners
            if o in setting.kinds or "{" in o
        )
        is_identity = name in (r"\mathbf{I}", r"\mathbb{I}")
        return name in setting.families or is_entry or is_identity
    kind = setting.kinds.get(name)
    if kind and kind.domain == "imaginary unit":
        return True
    is_constant = name in CONSTANTS and not kind
    return is_constant or setting.defines(name) or name in setting.constrained


def _has_known_bar(setting: Setting, names: set[str]) -> bool:
    """Whether a bar or star over these means a conjugate or a complement."""
    domains = {setting.kinds[name].domain for name in names if name in setting.kinds}
    return bool(domains & {"complex", "imaginary unit", "event"})


def _is_new_function(setting: Setting, call: Syntax) -> bool:
    head, arguments = call.args[0], parameters(call)
    name, base = label(head), stem(head)
    if (
        not name
        or head.op == "prime"
        or name.startswith((r"\dot{", r"\ddot{"))
        or call.text == "{}"
        or not arguments
        or CONSTANTS.intersection(arguments) - set(setting.kinds)
    ):
        return False
    if any(setting.defines(other) or other in setting.constrained for other in (name, base)):
        return False
    if kind := setting.kinds.get(name):
        return kind.domain == "function" or not kind.shape
    if name in DIVERGENCES and call.args[2] is not NOTHING:
        return not all(_is_distribution(setting, argument) for argument in arguments)
    if name == "H" and all(names_law(setting, item) for item in call.arguments()):
        return False
    is_about_chance = any(setting.is_random(n) or setting.is_random(n.upper()) for n in arguments)
    if base in words.STATISTICS:
        return base == "V" and not is_about_chance
    if base in SPECIAL_FUNCTIONS or (base in NAMES and len(base) > 1 and len(arguments) > 1):
        return False
    if base in ("f", "F", "M"):
        return not setting.laws or not (is_about_chance or head.op == "sub")
    return not (base in ("p", "H", "I") and is_about_chance)


def _is_distribution(setting: Setting, name: str) -> bool:
    kind = setting.kinds.get(name, Kind())
    is_listed = name in setting.values or name in setting.families
    return (
        is_listed
        or bool(kind.shape or kind.lengths)
        or names_law(setting, Syntax("name", text=name))
    )


def follows_from_givens(setting: Setting, name: Syntax, relation: str, right: Syntax) -> bool:
    """Whether a lone name is the subject of a conclusion, as x is in "y = 2x, so x = y/2"."""
    if relation in (r"\succ", r"\succeq", r"\prec", r"\preceq"):
        return any(label(name) in names_in(premise.condition) for premise in setting.premises)
    if name.op == "sub" and name.text in ("1,2", r"\pm"):
        return stem(name) in setting.constrained
    reached, nodes = setting.reach([right])
    is_bound = any(node.op == "optimum" for node in nodes)
    return relation == "=" and label(name) in reached - names_in(right) and not is_bound


def near_miss(setting: Setting, name: str) -> str:
    """The defined name that an undeclared Greek or accented one differs from only in font."""

    def skeleton(text: str) -> str:
        return _FONT.sub("", text)

    if name in setting.kinds or not skeleton(name).startswith("\\"):
        return ""
    return next((other for other in setting.values if skeleton(other) == skeleton(name)), "")
