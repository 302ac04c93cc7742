"""Reading text, and writing files so that no failure leaves half of one."""

import codecs
import errno
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import webencodings

from proofdeck.diagnostics import Diagnostic, InputError, Span

_DRAFT = re.compile(r"\..+\.[0-9]+\.proofdeck-draft")
_PAUSES = (0.01, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)  # seconds


def decode(data: bytes, path: str, encoding: str = "utf-8", remedy: str = "") -> str:
    """The text of a file, with its own line endings. A byte-order mark overrules `encoding`."""
    try:
        codec = codec_named(encoding)
        if codec.codec_info.name == "utf-32":  # whose mark starts like that of UTF-16
            return data.decode("utf-32")
        text: str = webencodings.decode(data, codec, "strict")[0]
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        span = Span(path).advanced(before, len(before))
        message = f"byte 0x{error.object[error.start]:02X} is not valid {error.encoding.upper()}"
        hint = remedy or "save the file as UTF-8"
        raise InputError(Diagnostic("encoding", span, message, hint)) from None
    except UnicodeError as error:  # from one of Python's codecs that names no place
        raise InputError(Diagnostic("encoding", Span(path), str(error), remedy)) from None
    return text


def codec_named(name: str) -> webencodings.Encoding:
    """By the web's names, where `latin1` means what Windows writes, or else by Python's."""
    return webencodings.lookup(name) or webencodings.Encoding(name, codecs.lookup(name))


def encode_like(original: bytes, text: str) -> bytes:
    """`text` in the encoding of `original`, with its byte-order mark if it has one."""
    old_text, encoding = webencodings.decode(original, "utf-8", "strict")
    mark = original[: len(original) - len(webencodings.encode(old_text, encoding))]
    return mark + bytes(webencodings.encode(text, encoding))


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@contextmanager
def replacing(target: Path, *, keep_links: bool = False) -> Iterator[BinaryIO]:
    """Writes beside `target`, and renames over it only if the block succeeds.

    With `keep_links`, a file that has other names is written in place, so that they stay one file.
    """
    target = Path(os.path.realpath(target))
    draft = target.with_name(f".{target.name[:40]}.{os.getpid()}.proofdeck-draft")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if keep_links and target.stat().st_nlink > 1:
            _overwrite(target, draft.read_bytes())
            return
        with suppress(FileNotFoundError):
            draft.chmod(target.stat().st_mode)
        if sys.platform != "win32":
            with suppress(OSError):
                os.chown(draft, target.stat().st_uid, target.stat().st_gid)
        _rename(draft, target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(target)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def _rename(draft: Path, target: Path) -> None:
    """Windows refuses while another program reads the target, as the add-on does for a moment."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    draft.replace(target)


def _overwrite(target: Path, data: bytes) -> None:
    with target.open("r+b", buffering=0) as file:
        old = file.readall()
        try:
            file.seek(0)
            if file.write(data) != len(data):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            file.truncate()
            os.fsync(file.fileno())
        except BaseException:
            file.seek(0)
            file.write(old)
            file.truncate()
            raise


def remove_drafts(targets: Iterable[Path]) -> None:
    """Removes what killed writers left beside the targets. No other writer may be at work."""
    for folder in {target.parent for target in targets}:
        for name in filter(_DRAFT.fullmatch, os.listdir(folder)):  # noqa: PTH208
            (folder / name).unlink(missing_ok=True)
