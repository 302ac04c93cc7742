"""Kinds of file by their suffix, and the names of media in a package."""

import hashlib

PACKAGE_SUFFIXES = (".apkg", ".colpkg")
IMAGES = frozenset(".avif .bmp .gif .ico .jpeg .jpg .png .svg .tif .tiff .webp".split())
FONTS = frozenset(".eot .otf .ttf .woff .woff2".split())
SOUNDS = frozenset(
    """.3gp .aac .avi .flac .m4a .mkv .mov .mp3 .mp4 .mpeg .mpg .oga .ogg .ogv .opus .spx .wav
    .webm""".split()
)


def packed_name(content: bytes, suffix: str) -> str:
    """Anki's media folder is flat, and it ignores new bytes under an old name."""
    return f"pd-{hashlib.sha256(content).hexdigest()[:20]}{suffix.lower()}"
