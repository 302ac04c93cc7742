"""The protocol's messages, and when each open file is checked."""

import asyncio
import gc
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from proofdeck import __version__
from proofdeck.config import CONFIG_FILE, DEFINITIONS_FILE
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.lsp import fixes, processes, views
from proofdeck.lsp.checks import Step, Unsaved, check_in_steps
from proofdeck.lsp.document import Document, Part
from proofdeck.operations import project_around, with_only
from proofdeck.project import Project, is_card_file, is_within
from proofdeck.tex import mathjax
from proofdeck.warming import private_streams

_PAUSE = 0.05  # seconds without a keystroke, before a check starts
_POLL = 0.5  # seconds between looks at the settings; not every editor reports saves to them


class Session:
    """One open file, with the work that is under way for it."""

    def __init__(self, uri: str) -> None:
        self.uri, path = uri, to_fs_path(uri)
        self.file = Path(path).resolve() if path else None
        self.document: Document | None = None  # None unless it is in a deck that can be opened
        self.faults: list[Diagnostic] = []  # of deck.toml
        self.checking: asyncio.Task[None] | None = None
        self.mending: dict[int, asyncio.Task[list[fixes.Fix]]] = {}  # by the card's line
        self.watching = asyncio.create_task(self._watch(self._settings()))

    def load(self) -> None:
        """Reads the project, and the text in the light of it."""
        try:
            project, self.faults = _project_of(self.file), []
        except InputError as error:
            project, self.faults = None, list(error.diagnostics)
        earlier, self.document = self.document, None
        if project:
            unsaved = Unsaved(project, b"", server.allow_scripts)
            parts = earlier.parts if earlier else []
            self.document = Document(server.workspace.position_codec, unsaved, parts=parts)
        self.update(is_urgent=False)

    def update(self, is_urgent: bool) -> None:
        self.drop_work()
        if self.document:
            self.document.read(server.workspace.get_text_document(self.uri).source)
            self.checking = asyncio.create_task(self._check(self.document, is_urgent))
        self._publish()

    def drop_work(self) -> None:
        for task in filter(None, (self.checking, *self.mending.values())):
            task.cancel()
        self.mending = {}

    async def slips_of(self, document: Document, part: Part) -> list[fixes.Fix]:
        """Empty if the text changes meanwhile."""

        async def find(index: int) -> list[fixes.Fix]:
            found: list[fixes.Fix] = []
            with suppress(ChildProcessError):
                work = partial(fixes.without_slips, document.unsaved, index)
                await processes.run_apart(work, found.append)
            return found

        mending, line = self.mending, part.section.line
        if line not in mending:
            mending[line] = asyncio.create_task(find(document.parts.index(part)))
        await asyncio.wait([mending[line]])
        return mending[line].result() if mending is self.mending else []

    async def _check(self, document: Document, is_urgent: bool) -> None:
        def take(step: Step) -> None:
            document.take(step)
            self._publish()
            server.refresh_hints()

        await asyncio.sleep(_PAUSE)
        async with nullcontext() if is_urgent else server.background:
            try:
                work = partial(check_in_steps, document.unsaved, document.due())
                await processes.run_apart(work, take)
            except ChildProcessError:
                span, hint = Span(document.unsaved.project.files[0]), "see the server's log"
                take(Step({}, [Diagnostic("stopped", span, "checking this file failed", hint)]))
        if server.can_refresh_hints():  # Neovim shows no hints that arrive just after a redraw
            await asyncio.sleep(_POLL)
            server.refresh_hints()

    def _publish(self) -> None:
        found = views.diagnostics(self.document) if self.document else []
        found += map(views.on_first_line, self.faults)
        version = server.workspace.get_text_document(self.uri).version
        params = types.PublishDiagnosticsParams(self.uri, found, version=version)
        server.text_document_publish_diagnostics(params)

    def _settings(self) -> list[object]:
        states: list[object] = []
        for folder in self.file.parents if self.file else ():
            for name in (CONFIG_FILE, DEFINITIONS_FILE):
                with suppress(OSError):
                    state = (folder / name).stat()
                    states.append((folder, name, state.st_mtime_ns, state.st_size))
        return states

    async def _watch(self, earlier: list[object]) -> None:
        while True:
            await asyncio.sleep(_POLL)
            if earlier != (earlier := self._settings()):
                self.load()


def _project_of(file: Path | None) -> Project | None:
    """None for a file that the deck around it leaves out, such as its README."""
    project = project_around(file)
    path = file.relative_to(project.root).as_posix() if file else "untitled.md"
    places = project.config.cards or list(filter(None, [project.config.cards_folder]))
    if not is_card_file(path) or (places and not is_within(path, places)):
        return None
    return with_only(project, path, [other for other in project.files if other != path])


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls counts a form feed or U+2028 as a line's end and editors do not.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("proofdeck", __version__, text_document_sync_kind=whole)
        self.sessions: dict[str, Session] = {}
        self.allow_scripts = False
        self.background = asyncio.Semaphore(2)  # an editor may open dozens of files at once

    def can_refresh_hints(self) -> bool:
        can = self.client_capabilities.workspace
        return bool(can and can.inlay_hint and can.inlay_hint.refresh_support)

    def refresh_hints(self) -> None:
        if self.can_refresh_hints():
            self.workspace_inlay_hint_refresh(None)

    def document(self, named: types.TextDocumentIdentifier) -> Document | None:
        return session.document if (session := self.sessions.get(named.uri)) else None


server = Server()


def serve(allow_scripts: bool) -> None:
    streams, server.allow_scripts = private_streams(), allow_scripts
    processes.prepare()
    mathjax.names("macro")  # or the first misspelt command would wait for MathJax to load
    gc.freeze()
    server.start_io(*streams)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.sessions[uri] = server.sessions.get(uri) or Session(uri)
    server.sessions[uri].load()


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    server.sessions[params.text_document.uri].update(is_urgent=True)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    """An id or a question in one file may clash with another's."""
    for uri, session in server.sessions.items():
        if uri != params.text_document.uri or not session.checking or session.checking.done():
            session.load()


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    if session := server.sessions.pop(params.text_document.uri, None):
        session.drop_work()
        session.watching.cancel()
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(session.uri, []))


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
async def _statuses(params: types.InlayHintParams) -> list[types.InlayHint]:
    session = server.sessions.get(params.text_document.uri)
    if session and session.checking and not server.can_refresh_hints():  # it will not ask again
        await asyncio.wait([session.checking], timeout=10)
    document = server.document(params.text_document)
    return list(views.statuses(document, params.range)) if document else []


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    document = server.document(params.text_document)
    return views.hover(document, document.span_at(params.position)) if document else None


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    document = server.document(params.text_document)
    return views.symbols(document) if document else []


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[" "]))
def _completions(params: types.CompletionParams) -> list[types.CompletionItem]:
    document = server.document(params.text_document)
    return list(views.completions(document, document.span_at(params.position))) if document else []


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix]),
)
async def _fixes(params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, document = params.text_document.uri, server.document(params.text_document)
    if not document or not (part := document.part_at(params.range.start.line + 1)):
        return []
    card, answer, data = (part.setting, part.section), part.answer, document.unsaved.data
    found = [fix for problem in part.diagnostics for fix in fixes.respelt(*card, problem)]
    if answer and not part.is_due:
        for lines in (answer.lines, *(claim.remedy for claim in part.claims)):
            found += fixes.with_lines(*card, lines)
        if answer.status in ("refuted", "suspect"):
            found = await server.sessions[uri].slips_of(document, part) + found
    is_current = server.document(params.text_document) is document and document.unsaved.data == data
    return [views.action(document, uri, part, fix) for fix in dict.fromkeys(found) if is_current]
