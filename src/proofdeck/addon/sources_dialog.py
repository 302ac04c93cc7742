"""Tools → proofdeck → Subscriptions and Watched Files."""

from aqt import mw
from aqt.qt import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QLabel,
    QListWidget,
    Qt,
    QVBoxLayout,
    sip,
)

from ..merge.package import Refusal
from .following import Follower
from .sources import Source, package_address
from .updating import warn

_ABOUT = (
    "A subscription is fetched when you check for updates, and you are asked before it is applied."
    " A watched file is merged whenever it changes."
)
_ADDRESS = "The address of a deck's GitHub repository, or of its .apkg file:"


class SourcesDialog(QDialog):
    def __init__(self, follower: Follower) -> None:
        super().__init__(mw)
        self._follower = follower
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Subscriptions and Watched Files")
        self.resize(640, 320)
        self._list = QListWidget()
        self._list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        at_start = QCheckBox("Check the subscriptions whenever Anki opens")
        at_start.setChecked(follower.checks_at_start)
        at_start.toggled.connect(self._set_checks_at_start)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        role = QDialogButtonBox.ButtonRole.ActionRole
        buttons.addButton("Subscribe…", role).clicked.connect(self._subscribe)
        buttons.addButton("Watch a File…", role).clicked.connect(self._watch)
        remove = buttons.addButton("Remove", role)
        remove.setEnabled(False)
        remove.clicked.connect(self._remove)
        self._list.currentRowChanged.connect(lambda row: remove.setEnabled(row >= 0))
        layout = QVBoxLayout(self)
        for widget in (QLabel(_ABOUT, wordWrap=True), self._list, at_start, buttons):
            layout.addWidget(widget)
        self._fill()

    def _fill(self) -> None:
        if sip.isdeleted(self):  # it was closed while a deck was being fetched
            return
        self._list.clear()
        for source in self._follower.sources:
            self._list.addItem(
                f"{'Watching' if source.is_file else 'Subscribed to'} {source.place}"
            )

    def _subscribe(self) -> None:
        typed, is_accepted = QInputDialog.getText(self, "Subscribe", _ADDRESS)
        if is_accepted and typed.strip():
            try:
                self._follower.add(Source(package_address(typed), is_file=False), self._fill)
            except Refusal as refusal:
                warn(f"{refusal}.")

    def _watch(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Watch a File", "", "Anki packages (*.apkg)")
        if path:
            self._follower.add(Source(path, is_file=True), self._fill)

    def _remove(self) -> None:
        del self._follower.sources[self._list.currentRow()]
        self._follower.save()
        self._fill()

    def _set_checks_at_start(self, is_on: bool) -> None:
        self._follower.checks_at_start = is_on
        self._follower.save()
