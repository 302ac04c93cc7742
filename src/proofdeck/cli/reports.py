"""What `check` prints for GitHub."""

from pathlib import Path

from proofdeck import git
from proofdeck.diagnostics import Diagnostic

# As GitHub's runner reads a workflow command.
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(diagnostics: list[Diagnostic], root: Path | None) -> list[str]:
    """GitHub wants paths from the top of the repository, where the project may not be."""
    prefix = root.relative_to(git.top_folder(root) or root) if root else Path()
    lines = []
    for code, span, message, hint, severity in diagnostics:
        file = (prefix / span.path).as_posix().translate(_IN_PROPERTY)
        text = (f"{message}\nhint: {hint}" if hint else message).translate(_IN_MESSAGE)
        place = f"file={file},line={span.line},col={span.column},title={code}"
        lines.append(f"::{severity} {place}::{text}\n")
    return lines
