"""Seeded decks of distinct cards, written as each tool wants them."""

import random
import re
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

_WORDS = """bias bound class cluster cost curve data density error estimate feature fit fold
gradient input kernel label layer likelihood loss margin matrix mean model noise norm order
output penalty point prior rate residual sample scale signal slope space spread step target test
value variance vector weight of the a in to for and with by from is gives""".split()
_FORMULAS = (
    r"{a}_{{{n}}}^2 + {m}{b}",
    r"\frac{{{a} + {n}}}{{{b}^{{{m}}}}}",
    r"\mathbf{{{a}}}^\top \mathbf{{{b}}} = {n}",
    r"\sum_{{i=1}}^{{{n}}} {a}_i {b}_i",
    r"\sqrt{{{n}{a}}} \le \alpha {b}",
    r"\log\left(1 + e^{{-{n}{a}}}\right)",
    r"\int_0^{{{n}}} {a}^{{{m}}} \, d{a}",
    r"\hat{{{a}}} = \operatorname{{tr}}({b}) - {n}\lambda",
)
# True for any numbers, and each needs the checker's whole work: a search, then a proof.
_CLAIMS = (
    r"({a} + {n}{b})^2 = {a}^2 + 2 \cdot {n}{a}{b} + {n}^2 {b}^2",
    r"\frac{{d}}{{d{a}}} {a}^{{{m}}} e^{{{n}{a}}} = ({m} + {n}{a}) {a}^{{{m} - 1}} e^{{{n}{a}}}",
    r"\int_0^{{{n}}} {a}^{{{m}}} \, d{a} = \frac{{{n}^{{{m} + 1}}}}{{{m} + 1}}",
    r"\sum_{{k=1}}^{{n}} ({m}k + {n}) = \frac{{{m}n(n + 1)}}{{2}} + {n}n",
    r"\frac{{1}}{{{a}}} - \frac{{1}}{{{a} + {n}}} = \frac{{{n}}}{{{a}({a} + {n})}}",
    r"\det \begin{{pmatrix}} {a} & {n} \\ {m} & {b} \end{{pmatrix}} = {a}{b} - {m} \cdot {n}",
    r"\operatorname{{Var}}({m}X + {n}) = {m}^2 \operatorname{{Var}}(X)",
    r"\lim_{{{a} \to 0}} \frac{{\sin({n}{a})}}{{{m}{a}}} = \frac{{{n}}}{{{m}}}",
)


class Card(NamedTuple):
    question: str
    answer: str  # formulas are between ⟨ ⟩, or ⟦ ⟧ on a line of their own


def make_cards(count: int, seed: int = 1) -> Iterator[Card]:
    """Half have inline formulas, 15% a displayed claim, 20% lists, 5% tables and 5% code."""
    chance = random.Random(seed)

    def words(number: int) -> str:
        return " ".join(chance.choices(_WORDS, k=number))

    def formula(forms: tuple[str, ...] = _FORMULAS) -> str:
        a, b = chance.sample("abcuvwxyz", 2)
        n, m = chance.randrange(2, 10**5), chance.randrange(2, 10)
        return chance.choice(forms).format(a=a, b=b, n=n, m=m)

    for number in range(count):
        stressed = f"**{words(2)}**" if chance.random() < 0.2 else words(2)
        parts = [f"The {words(5)} {stressed} {words(chance.randint(3, 14))}."]
        if chance.random() < 0.5:
            parts[0] += f" With ⟨{formula()}⟩, {words(3)} is ⟨{formula()}⟩."
        if chance.random() < 0.15:
            parts.append(f"⟦{formula(_CLAIMS)}⟧")
        if chance.random() < 0.2:
            parts.append("\n".join(f"- {words(4)}" for _ in range(chance.randint(2, 5))))
        if chance.random() < 0.05:
            rows = (f"| {words(2)} | {chance.randrange(1000)} |" for _ in range(3))
            parts.append("\n".join(["| Name | Value |", "|---|---|", *rows]))
        if chance.random() < 0.05:
            body = f'    """The {words(3)}."""\n    return sum(x * {number} for x in values)'
            parts.append(f"```python\ndef total(values):\n{body}\n```")
        yield Card(
            f"What is the {words(chance.randint(2, 6))} in case {number}?", "\n\n".join(parts)
        )


def repeat_cards(folder: Path, count: int) -> Iterator[Card]:
    """A project's cards, again and again, without their settings, checks and pictures.

    Each round has its own number in place of each 2, so that fewer formulas come twice.
    """
    found = []
    for file in sorted(folder.rglob("*.md")):
        text = re.sub(r"(?s)<!--.*?-->|```check.*?```", "", file.read_text(encoding="utf-8"))
        text = re.sub(r"(?s)\$\$(.+?)\$\$", r"⟦\1⟧", text).replace("\n---\n", "\n\n")
        for section in re.split(r"(?m)^##(?= |$)", re.sub(r"\$([^$]+)\$", r"⟨\1⟩", text))[1:]:
            question, _, answer = section.partition("\n")
            if answer.strip() and not re.search(r"!\[|src=", section):
                found.append(Card(question.strip(), answer.strip()))
    for number, (question, answer) in enumerate(islice(cycle(found), count)):
        answer = re.sub(r"(?<=[ {(])2\b", str(number // len(found) + 2), answer)
        yield Card(f"{question} ({number})", answer)


_DOLLARS = str.maketrans({"⟨": "$", "⟩": "$", "⟦": "$$", "⟧": "$$"})
_BRACKETS = str.maketrans({"⟨": r"\(", "⟩": r"\)", "⟦": r"\[", "⟧": r"\]"})


def as_proofdeck(number: int, card: Card) -> str:
    return f"## {card.question}\n<!-- id: c{number} -->\n\n{card.answer.translate(_DOLLARS)}\n\n"


def as_md2anki(number: int, card: Card) -> str:
    return f"## {card.question} (c{number})\n\n{card.answer.translate(_DOLLARS)}\n\n"


def as_ankdown(number: int, card: Card) -> str:
    return f"{card.question}\n\n%\n\n{card.answer.translate(_BRACKETS)}\n\n---\n"


def write_files(folder: Path, texts: list[str], per_file: int, title: str = "") -> None:
    """`title` may hold `{n}`, the file's number."""
    folder.mkdir(parents=True)
    for number, start in enumerate(range(0, len(texts), per_file)):
        text = title.format(n=number) + "".join(texts[start : start + per_file])
        (folder / f"{number}.md").write_text(text, encoding="utf-8")
