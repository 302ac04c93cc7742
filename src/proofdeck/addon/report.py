"""Shows what an update changed, and offers to study the corrected cards again."""

import html
from pathlib import Path

from anki.cards import CardId
from anki.collection import Collection, OpChanges
from aqt import mw
from aqt.operations import CollectionOp
from aqt.qt import QDialog, QDialogButtonBox, Qt, QVBoxLayout
from aqt.utils import tooltip
from aqt.webview import AnkiWebView

from ..merge import summary
from ..merge.applying import Applied
from ..merge.corrections import Correction
from ..merge.plan import Plan

_MATHJAX = ["js/mathjax.js", "js/vendor/mathjax/tex-chtml-full.js"]


class ReportDialog(QDialog):
    def __init__(self, plan: Plan, applied: Applied) -> None:
        super().__init__(mw)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{plan.package.name} was {'added' if plan.is_first else 'updated'}")
        self._applied = applied
        self.resize(820, 640 if plan.corrections else 300)
        self._corrections = sorted(plan.corrections, key=lambda one: not one.mends_a_formula)

        self.web = AnkiWebView(parent=self, title="proofdeck")
        styles = [note_type["css"] for note_type in plan.package.note_types.values()][:1]
        head = f"<style>{''.join(styles)}{_asset('report.css')}</style>"
        body = f"{_page(plan, self._corrections)}<script>{_asset('report.js')}</script>"
        self.web.stdHtml(body, js=_MATHJAX, head=head, context=self)
        self.finished.connect(lambda _: self.web.cleanup())

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        if any(correction.studied for correction in self._corrections):
            role = QDialogButtonBox.ButtonRole.ActionRole
            study = buttons.addButton("Study the Ticked Cards Today", role)
            study.setAutoDefault(False)
            study.clicked.connect(lambda: self.web.evalWithCallback("ticked()", self._study))
        buttons.button(QDialogButtonBox.StandardButton.Close).setDefault(True)
        layout = QVBoxLayout(self)
        layout.addWidget(self.web)
        layout.addWidget(buttons)

    def _study(self, ticked: list[int]) -> None:
        """They fall due, and keep their history: an honest "Again" does the rest."""
        cards = [card for index in ticked for card in self._corrections[int(index)].studied]
        if not cards:
            tooltip("No card is ticked.", parent=self)
            return
        applied = self._applied

        def make_due(collection: Collection) -> OpChanges:
            is_next = applied.entry and collection.undo_status().last_step == applied.last_step
            changes = collection.sched.set_due_date(list(map(CardId, cards)), "0")
            return collection.merge_undo_entries(applied.entry) if is_next else changes

        said = f"{summary.counted(len(cards), 'card')} due today."
        due = CollectionOp(parent=mw, op=make_due)
        due.success(lambda _: tooltip(said, parent=mw)).run_in_background()
        self.accept()


def _page(plan: Plan, corrections: list[Correction]) -> str:
    changes = "".join(f"<li>{html.escape(line)}</li>" for line in summary.changes(plan))
    undoing = f"Edit → Undo takes it all back{', but for the style' * plan.has_new_style}."
    remarks = [*summary.remarks(plan), undoing]
    return (
        f'<main class="card"><h1>{html.escape(plan.package.name)}</h1><ul>{changes}</ul>'
        + "".join(f'<p class="aside">{html.escape(line)}</p>' for line in remarks)
        + "".join(_section(index, one) for index, one in enumerate(corrections))
        + "</main>"
    )


def _section(index: int, correction: Correction) -> str:
    tick = " checked" * correction.mends_a_formula
    box = f'<label><input type="checkbox" value="{index}"{tick}> Study again</label>'
    what = "Formula corrected" if correction.mends_a_formula else "Changed"
    parts = [f"<header><b>{what}</b> <code>{html.escape(correction.id)}</code>"]
    parts.append(f"{box if correction.studied else ''}</header>")
    if all(change.name not in ("Front", "Text") for change in correction.changes):
        parts.append(f'<div class="proofdeck">{correction.question}</div>')
    for change in correction.changes:
        name, (before, after) = change.name, change.marked()
        old = f'<div class="proofdeck before"><small>{html.escape(name)}, before</small>{before}'
        new = f'<div class="proofdeck after"><small>Now</small>{after}'
        parts.append(f'<div class="pair">{old}</div>{new}</div></div>')
    for name in sorted(correction.kept_in):
        parts.append(f'<p class="aside">What you had there is kept in the field {name}.</p>')
    return f"<section>{''.join(parts)}</section>"


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
