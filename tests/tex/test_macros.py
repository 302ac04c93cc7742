import re

import pytest

from proofdeck.tex.formula import ExpansionError, expand, prepare
from proofdeck.tex.macros import Macro, definition_end, definitions, from_config

BODIES = {
    "R": r"\mathbb{R}",
    "norm": r"\lVert #1 \rVert",
    "al": r"\alpha",
    "twice": "#1#1",
    "vec": r"\mathbf{#1}",
    "forever": r"a\forever",
    "faulty": r"\nothing",
}
MACROS = {name: from_config(name, body) for name, body in BODIES.items()}


@pytest.mark.parametrize(
    ("source", "tex"),
    [
        (r"\R^n \Rightarrow \Re", r"\mathbb{R}^n \Rightarrow \Re"),
        (r"\norm{\norm x}", r"\lVert \lVert x \rVert \rVert"),
        (r"\twice\al b", r"\alpha\alpha b"),
        (r"\twice{x\al}", r"x\alpha x\alpha"),
        (r"\vec{x}", r"\mathbf{x}"),
        (r"\hat\R + \frac\al\R", r"\hat{\mathbb{R}} + \frac\alpha{\mathbb{R}}"),
        (r"\text{for $x \in \R$}", r"\text{for $x \in \mathbb{R}$}"),
        ("a \\\\R\nb", "a \\\\R\nb"),
        (r"\bm{x} \mathbbm{1}", r"\boldsymbol{x} \mathbb{1}"),
        (r"\argmin_w \argmax_v", r"\operatorname*{arg\,min}_w \operatorname*{arg\,max}_v"),
        (r"\newcommand{\p}[2][2]{#2_{#1}}\p{x}\p[\infty]y", r"x_{2}y_{\infty}"),
        (r"\renewcommand\R{X}\R\renewcommand*{\R}{Y}\R", "XY"),
        (r"\def\pair(#1,#2){#2#1}\pair(a,b)", "ba"),
        (r"\DeclareMathOperator*{\ess}{ess}\ess", r"\operatorname*{ess}"),
        (r"\DeclarePairedDelimiter\ab||\ab*{x}", r"\left| x \right|"),
        (r"\let\old\sqrt\renewcommand{\sqrt}[1]{\old[2]{#1}}\sqrt x", r"\sqrt[2]{x}"),
        (r"\newenvironment{p}{(}{)}\begin{p}x\end{p}", "(x)"),
        (r"\definecolor{sky}{RGB}{0,128,255}\color{sky}x", r"\color{#0080ff}x"),
        (r"\require{cancel}\cancel{x}\label{one}", r"\cancel{x}"),
        (r"\require{physics}\pdv[2]{f}{x}", r"\frac{\partial^{2} f}{\partial x^{2}}"),
        (r"\require{physics}\dv{x}f", r"\frac{\mathrm{d}}{\mathrm{d} x}f"),
        (r" \newcommand{\a}{b} \def\c{d} ", ""),
    ],
)
def test_expansion(source, tex):
    assert prepare(source, MACROS)[:3] == (tex, tex, ())


def test_every_command_of_the_physics_package_is_valid():
    macros = definitions(r"\require{physics}")
    for name, macro in macros.items():
        for arguments in dict(macro.overloads) or ["{}" * macro.arguments]:
            call = f"\\{name}" + re.sub(r"[{\[(]", r"\g<0>x", arguments)
            assert prepare(call, macros).problems == ()


def test_a_definition_does_not_outlive_its_formula():
    prepare(r"\def\R{X}\def\new{Y}", MACROS)
    assert expand(r"\R\new", MACROS) == r"\mathbb{R}\new"


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        (r"x+\norm", "missing-argument", r"\norm{…}"),
        (r"x+\norm{a", "unbalanced", "never closed"),
        (r"x+\forever", "macro-limit", "by itself"),
        (r"x+\faulty", "unknown-command", r"in the macro `\faulty`"),
        (r"x+\nrom{a}", "unknown-command", r"did you mean `\norm`?"),
        (r"x+\newcommand{\a}[x]{b}", "macro", "from 0 to 9"),
        (r"x+\newcommand{\a1}{b}", "macro", "letters"),
        (r"x+\def\a#2{b}", "macro", "in order"),
    ],
)
def test_errors_point_at_the_call(source, code, words):
    (problem,) = prepare(source, MACROS).problems
    assert (problem.offset, problem.code) == (2, code)
    assert words in problem.message + problem.hint


@pytest.mark.parametrize("innermost", ["x", ""])
def test_exponential_macros_are_stopped(innermost):
    names = ["m" * length for length in range(1, 50)]
    macros = {name: Macro(f"\\{name}m\\{name}m") for name in names} | {"m" * 50: Macro(innermost)}
    with pytest.raises(ExpansionError, match="longer than"):
        expand(r"\m", macros)


def test_definitions_are_found_but_not_in_comments():
    source = "\\newcommand{\\a}[1]{#1} x % \\def\\b{}\n\\\\def \\def\\c{y}"
    assert definitions(source) == {"a": Macro("#1", 1), "c": Macro("y")}


@pytest.mark.parametrize(
    ("text", "end"),
    [(r"\def\a{\}{b}} rest", 13), (r"\def\a{b", None), (r"\default{a}{b}", None), ("def", None)],
)
def test_definition_end(text, end):
    assert definition_end(text, 0) == end


def test_a_configured_macro_takes_as_many_arguments_as_it_uses():
    assert from_config("a", r"\color{#999}#2\#3").arguments == 2


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("a1", "x", "letters"),
        ("a", "{x", "braces"),
        ("a", "}{", "braces"),
        ("a", "\theta", "single"),
    ],
)
def test_faulty_configured_macros(name, body, words):
    with pytest.raises(ValueError, match=words):
        from_config(name, body)
