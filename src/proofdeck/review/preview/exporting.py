"""Writes the site into a folder."""

from pathlib import Path

from proofdeck.diagnostics import UsageError
from proofdeck.files import replacing
from proofdeck.review.preview.site import Site

_EXPORT_RECORD = ".proofdeck-preview"  # lists the files of an export


def export(site: Site, folder: Path) -> None:
    """Writes the site, replacing an earlier export but nothing else."""
    record = folder / _EXPORT_RECORD
    earlier = set(record.read_text(encoding="utf-8").splitlines()) if record.is_file() else set()
    paths = list(site.paths())
    for path in paths:
        if path not in earlier and (folder / path).exists():
            raise UsageError(
                f"{folder / path} is not from an earlier export and would be overwritten; "
                "name another folder"
            )
    folder.mkdir(parents=True, exist_ok=True)
    # Recorded first, so that an interrupted export can be run again.
    _write_record(record, earlier.union(paths))
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(site.read(path) or b"")
    stale = earlier.difference(paths)
    for file in (*folder.glob("pages/*"), *folder.glob("media/*")):
        if file.relative_to(folder).as_posix() in stale:
            file.unlink()
    _write_record(record, set(paths))


def _write_record(record: Path, paths: set[str]) -> None:
    with replacing(record) as file:
        file.write("\n".join(sorted(paths)).encode())
