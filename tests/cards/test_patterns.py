"""Python-Markdown is given patterns in place of text, which must change nothing."""

import random

from proofdeck.render import patterns, prose

PARTS = [*"**__~  aé1.(#%—²\\`\t\xa0\U000f0000", "**", "***", "__", "~~", "&amp;", "%s"]


def text(chance):
    return "".join(chance.choices(PARTS, k=chance.randint(0, 9)))


def test_emphasis_is_that_of_the_whole_text():
    chance = random.Random(1)
    for _ in range(1500):
        html = f"{text(chance)}*{text(chance)}"
        assert f"<p>{patterns.inline_html(html)}</p>" == prose.converter(tables=False).convert(html)


def test_a_table_is_that_of_the_whole_text():
    chance = random.Random(2)
    for _ in range(300):
        header, *rows = (
            f"| {text(chance)} | {text(chance)} |" for _ in range(chance.randint(1, 3))
        )
        rule = chance.choice(["|-|-|", "|:-| -: |", "|:-:|\t-|"])
        whole = prose.converter(tables=True).convert("\n".join([header, rule, *rows]))
        assert patterns.table_html(header, rule, rows) == whole
