"""Builds Anki decks from Markdown and LaTeX, and checks their formulas.

`check`, `check_text` and `build` each return a `Report`. They load on first use.
"""

__version__ = "0.3.0"
__all__ = ["Answer", "Claim", "Diagnostic", "Report", "UsageError", "build", "check", "check_text"]

TYPE_CHECKING = False  # even `typing` takes time to load
if TYPE_CHECKING:
    from proofdeck.api import build, check, check_text
    from proofdeck.diagnostics import UsageError
    from proofdeck.report import Answer, Claim, Diagnostic, Report
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'proofdeck' has no attribute {name!r}")
        from proofdeck import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
