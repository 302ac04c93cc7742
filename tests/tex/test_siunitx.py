import pytest

from proofdeck.source.blanks import blanks_in_tex
from proofdeck.tex.formula import prepare
from proofdeck.tex.macros import definitions

CASES = r"""
\SI{2}{s} => 2\,\mathrm{s}
\qty{2}{m/s} => 2\,\mathrm{m/s}
\qty{9.81}{\metre\per\second\squared} => 9.81\,\mathrm{m\,s^{-2}}
\unit{\kilo\gram\metre\per\square\second} => \mathrm{kg\,m\,s^{-2}}
\si{kg.m^2.s^-1} => \mathrm{kg\,m^{2}\,s^{-1}}
\si{m s^{-1}} => \mathrm{m\,s^{-1}}
\si{\kilo m} \si{k\ohm} \si{\um} => \mathrm{km} \mathrm{k\Omega} \mathrm{\mu m}
\si{J/(mol.K)} => \mathrm{J/(mol\,K)}
\unit[per-mode=symbol]{\joule\per\mole\per\kelvin} => \mathrm{J/(mol\,K)}
\num{6.02e23}, \num{e-3}, \num{.5} => 6.02 \times 10^{23}, 10^{-3}, 0.5
\qty{1.2 +- 0.1}{\micro\farad} => (1.2 \pm 0.1)\,\mathrm{\mu F}
\SI{20}{\degreeCelsius} => 20\,\mathrm{{}^{\circ}C}
\SI{30}{\degree}, \ang{1;2;3}, \SI{5}{\percent} => 30^{\circ}, 1^{\circ}2'3'', 5\,\%
\SIrange{1}{5}{V} => 1\,\mathrm{V}\text{ to }5\,\mathrm{V}
\SI{2e\pi}{s} => 2e\pi\,\mathrm{s}
\require{physics}\qty{2}{m} => 2\,\mathrm{m}
\require{physics}\qty{a}{b} \qty(x) => \left\{ a \right\}{b} \left( x \right)
\newcommand{\unit}[1]{\hat{#1}}\unit{x} => \hat{x}
\newcommand{\qty}[2]{#2#1}\qty{2}{m} => m2
\DeclareSIUnit\parsec{pc}\si{\mega\parsec\squared\second} => \mathrm{Mpc^{2}\,s}
\qty{{c1::3e8}}{\metre\per{{c2::\second}}} => 3 \times 10^{8}\,\mathrm{m\,s^{-1}}
"""


def prepared(source):
    return prepare(source, definitions(source), blanks_in_tex(source).blanks)


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_becomes_plain_tex_that_anki_shows(case):
    source, expected = case.split(" => ")
    result = prepared(source)
    assert (result.tex, result.problems) == (expected, ())


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (r"\SI{2}", "missing-argument"),
        (r"\qty(x)", "missing-argument"),
        (r"\SI{2}{\metr}", "unknown-command"),
        (r"\def\a{\si{\a}}\si{\a}", "macro-limit"),
    ],
)
def test_mistakes_are_reported(source, code):
    assert [problem.code for problem in prepared(source).problems] == [code]
