"""TeX as Anki's MathJax reads it: tokens, macros, Unicode and validity."""
