"""proofdeck definitions"""

import argparse
from contextlib import suppress
from itertools import groupby

from proofdeck.algebra.definitions.spelling import squashed
from proofdeck.algebra.library.definitions import Definition, definitions
from proofdeck.checking.library import adopt_definitions
from proofdeck.cli.printing import print_diagnostics
from proofdeck.diagnostics import UsageError
from proofdeck.project import open_project

_CONVENTIONS = {
    "summed": "summed over samples",
    "averaged": "averaged over samples",
    "halved": "halved",
    "percent": "as a percentage",
    "base": "with logarithms to any base",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="show in full those with this name or topic"
    )


def run(args: argparse.Namespace) -> int:
    text = " ".join(args.words)
    with suppress(UsageError):  # outside a project, the library stands alone
        root = open_project().root
        if faults := adopt_definitions(root)[1]:
            print_diagnostics(faults, root)
            return 1
    found = [
        definition
        for definition in definitions().values()
        if any(squashed(text) in squashed(name) for name in (definition.topic, *definition.names))
    ]
    if not found:
        from proofdeck.algebra.definitions.naming import called, unknown_name

        if not (found := called(text)):
            raise UsageError(f"no definition is called `{text}`; {unknown_name(text)}")
    for topic, members in groupby(found, key=lambda definition: definition.topic):
        print(topic.capitalize())
        for definition in members:
            print(*(_in_full(definition) if text else [_line(definition)]), sep="\n")
        print()
    if not text:
        print(f"{len(found)} definitions. Add a name to see its aliases and accepted variants.")
    return 0


def _line(definition: Definition) -> str:
    return f"  {definition.name:<34} {definition.forms[0]}"


def _in_full(definition: Definition) -> list[str]:
    details = {
        "or": definition.forms[1:],
        "also": [", ".join(_CONVENTIONS[word] for word in definition.also.split())],
        "includes": [", ".join(definition.includes)],
        "aliases": [", ".join(definition.names[1:])],
        "named by": [definition.named_by],
        "unit": [definition.unit],
    }
    rows = (f"    {label:<32} {text}" for label, texts in details.items() for text in texts if text)
    return [_line(definition), *rows]
