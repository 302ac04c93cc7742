"""The course and the starter deck are read on GitHub, which parses Markdown before it seeks dollars.

Only a `math` block and the form $`…`$ reach its MathJax untouched.
"""

import re

import pytest
from markdown_it import MarkdownIt
from support import REPOSITORY

SOURCES = [
    *sorted((REPOSITORY / "content").glob("*.md")),
    *sorted((REPOSITORY / "src/proofdeck/template/content").glob("*.md")),
]
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
FORMULA = re.compile(r"\$`.+?`\$|\$\$.+?\$\$|\$.+?\$", re.DOTALL)
REFUSED = re.compile(r"\\(?:operatorname|DeclareMathOperator|[hv]?phantom|mbox)\b")


def inline_faults(block, in_list):
    texts = [child.content for child in block.children if child.type == "text"]
    if re.search(r"\\[(\[]", FORMULA.sub("", block.content)):
        yield "backslash delimiters"
    for found in FORMULA.finditer(block.content):
        formula = found[0]
        before, after = block.content[: found.start()], block.content[found.end() :]
        if not formula.startswith("$`") and not any(formula in text for text in texts):
            yield f"changed by Markdown: {formula}"
        if re.search(r"[^\s(]\Z", before) or re.match(r"\w", after):
            yield f"touches its neighbour: {formula}"
        if formula.startswith("$$") and (before or after or in_list):
            yield f"not a paragraph outside a list: {formula}"


def faults(source):
    lists = 0
    for block in MARKDOWN.parse(source):
        lists += block.nesting if block.tag == "li" else 0
        is_math = block.type == "fence" and block.info == "math"
        found = list(inline_faults(block, lists > 0)) if block.type == "inline" else []
        if is_math and lists:
            found.append("a math block in a list")
        if is_math or block.type == "inline":
            found += [f"refused: {command}" for command in REFUSED.findall(block.content)]
        yield from (f"line {block.map[0] + 1}: {fault}" for fault in found)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
def test_github_shows_each_formula_as_it_is_written(path):
    assert list(faults(path.read_text(encoding="utf-8"))) == []


@pytest.mark.parametrize(
    "source",
    [
        r"$$x = \;?$$",
        r"$$\begin{bmatrix} a \\ b \end{bmatrix}$$",
        r"$\{0, 1\}$",
        r"$\hat{w}_0$ and $\sum_{n} x$",
        "$a*b*c$",
        "$[a + b](c)$",
        "$a<b>c$",
        "the $n$th",
        "non-$x$",
        "So\n$$x$$",
        "- $$x$$",
        "- ```math\n  x\n  ```",
        r"\(x\)",
        "```math\n\\operatorname{tr} A\n```",
    ],
)
def test_a_form_that_github_garbles_is_found(source):
    assert list(faults(source))


def test_the_protected_forms_may_hold_anything():
    assert list(faults("$`\\{a\\}`$ and $x_1 + x_2$\n\n```math\na \\\\ b \\; c\n```")) == []
