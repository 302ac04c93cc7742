r"""Cards with fresh numbers: a `drill` block to variants, and each `\val` to its TeX."""
