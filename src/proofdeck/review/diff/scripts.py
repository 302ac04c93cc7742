"""Tells whether a figure changed, without running the script that draws it."""

import ast
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from proofdeck.project import is_card_file
from proofdeck.updates.figures import file_digest, program_digest


class Script(NamedTuple):
    """What a figure is drawn from."""

    inputs: Mapping[str, str]  # a digest by path, the script's own first
    ran: bool  # if not, `inputs` are the files that the script names

    @property
    def path(self) -> str:
        return next(iter(self.inputs))


def still_draws(known: Script, other: Script, other_root: Path) -> bool:
    """Whether `other`, which was not run, would draw what `known` does."""
    if not known.ran:
        return sorted(known.inputs.values()) == sorted(other.inputs.values())
    script, *others = known.inputs
    return known.inputs[script] == other.inputs[other.path] and all(
        known.inputs[path] in other.inputs.values() or known.inputs[path] == _at(other_root, path)
        for path in others
    )


def from_format_1(script: Script, root: Path) -> Script:
    """Packages of that format have digests of the files' bytes. `root` may still hold those."""

    def digest(path: str, packed: str) -> str:
        present = _at(root, path)
        is_same = present and program_digest("", (root / path).read_bytes()) == packed
        return present if is_same else packed

    return script._replace(inputs={path: digest(path, was) for path, was in script.inputs.items()})


def _at(root: Path, path: str) -> str:
    return (
        file_digest(root / path)
        if _is_inside(root, root / path) and (root / path).is_file()
        else ""
    )


def read_script(root: Path, path: str) -> Script:
    """The script, with the project's modules that it imports and the files that they name."""
    files = [root / path]
    for file in files:  # grows as modules are found
        if file.suffix == ".py":
            files += sorted(set(_named_files(root, file)) - set(files))
    return Script(
        {file.relative_to(root).as_posix(): file_digest(file) for file in files}, ran=False
    )


def _named_files(root: Path, script: Path) -> Iterator[Path]:
    modules, strings = names_in(script)
    # On Windows, to look for a path that starts with backslashes is to ask another machine.
    paths = (one for one in strings if one.strip("./") and one.isprintable() and one[0] != "\\")
    texts = {path.strip("/") for path in paths}  # as from f"{folder}/data.csv"
    bases = [folder for folder in script.parents if folder.is_relative_to(root)]
    found = [
        base.joinpath(*module.split("."), ending).with_suffix(".py")
        for base in bases
        for module in modules
        for ending in ("", "__init__")
    ]
    # Data named after the script, as by Path(__file__).with_suffix(".csv").
    found += [script.with_name(script.stem + text) for text in texts if _is_suffix(text)]
    folders = _folders_named(root, bases, texts)
    for folder in (*bases, *folders):
        named = [folder / text for text in texts if _is_file(folder / text)]
        patterns = [text for text in texts if "*." in text]
        # A folder that is named without any of its files may be read whole.
        if patterns or not (named or folder in bases):
            named += _data_files(folder, patterns or ["*"])
        found += named
    for file in found:
        if _is_file(file) and _is_inside(root, file):
            yield file.resolve()


def names_in(script: Path) -> tuple[set[str], set[str]]:
    """The modules that a script imports, and its strings."""
    modules: set[str] = set()
    texts: set[str] = set()
    with suppress(OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(script.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = getattr(node, "module", None) or ""
                for alias in node.names:
                    parts = f"{package}.{alias.name}".strip(".").split(".")
                    modules.update(".".join(parts[: end + 1]) for end in range(len(parts)))
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                texts.add(node.value)
    return modules, texts


def _folders_named(root: Path, bases: list[Path], texts: set[str]) -> list[Path]:
    folders = list(bases)
    names = texts | {text.rpartition("/")[0] for text in texts}
    for folder in folders:  # grows, for paths spelled as HERE / "data" / "raw"
        for name in names:
            candidate = folder / name
            is_folder = os.path.isdir(candidate)  # noqa: PTH112 (Path raises on a long name)
            if is_folder and _is_inside(root, candidate) and candidate.resolve() not in folders:
                folders.append(candidate.resolve())
    return folders[len(bases) :]


def _data_files(folder: Path, patterns: list[str]) -> list[Path]:
    with suppress(OSError):
        return [
            file
            for file in folder.iterdir()
            if not (file.name.startswith(".") or file.suffix == ".py" or is_card_file(file.name))
            and any(fnmatchcase(file.name, pattern.rpartition("/")[2]) for pattern in patterns)
        ]
    return []


def _is_suffix(text: str) -> bool:
    return text.startswith(".") and text[1:].isalnum()


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path raises on a long name)


def _is_inside(root: Path, path: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(root)
