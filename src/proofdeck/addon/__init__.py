"""The add-on for desktop Anki.

`packing` zips this folder and `merge/`. The other modules run inside Anki, so they import only the
standard library, `anki` and `aqt`, and our modules by relative name.

    starting ─▶ sources_dialog ─▶ following ─▶ updating ─▶ report
                                      └─▶ sources, kept
"""
