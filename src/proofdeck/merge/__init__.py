"""Merges a package into a learner's collection, three ways.

The add-on ships this folder as it is. So it imports nothing but the standard library and `anki`,
and its own modules by relative name. `base`, `package` and `styles`, which a build also uses, do
without `anki`.

    package, holdings, ledger ─▶ planning ─▶ plan ─▶ applying, summary
                                    ├ fields ─▶ additions, blanks ─▶ markup
                                    ├ placing, decks, traces, format1
                                    └ options, styles, media, corrections, doubts
"""
