"""The language server, as pygls's client sees it over standard input and output."""

import asyncio
import os
import sys

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient
from support import run, snapshot, write

RIGHT, WRONG = (f"## What is $\\frac{{d}}{{dx}} x^3$?\n\n${n}x^2$\n\n" for n in (3, 2))
EVERYWHERE = types.Range(types.Position(0, 0), types.Position(10**6, 0))
LAW = "[\"Darcy's law\"]\nwritten = 'Q'\nforms = ['K A i']\n"


class Editor:
    def __init__(self, loop, folder, *options):
        self.wait = lambda call: loop.run(asyncio.wait_for(call(), 120))
        self.client, self.published = LanguageClient("test", "1"), []
        self.client.feature("textDocument/publishDiagnostics")(lambda p: self.published.append(p))
        command = sys.executable, "-P", "-m", "proofdeck", "lsp", *options
        settings = os.environ | {"PROOFDECK_CACHE_DIR": str(folder / "cache")}
        self.wait(lambda: self.client.start_io(*command, cwd=folder, env=settings))
        self.ask("initialize", types.InitializeParams(types.ClientCapabilities()))

    def ask(self, method, params):
        async def call():
            return await self.client.protocol.send_request_async(method, params)

        return self.wait(call)

    def tell(self, method, params):
        async def call():
            self.client.protocol.notify(method, params)

        self.wait(call)

    def open(self, file, text):
        self.uri, self.text, self.version = (
            file if isinstance(file, str) else file.as_uri(),
            text,
            0,
        )
        self.named = types.TextDocumentIdentifier(self.uri)
        self.tell(
            "textDocument/didOpen",
            types.DidOpenTextDocumentParams(types.TextDocumentItem(self.uri, "markdown", 0, text)),
        )

    def type(self, text):
        self.text, self.version = text, self.version + 1
        named = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri)
        self.tell(
            "textDocument/didChange",
            types.DidChangeTextDocumentParams(
                named, [types.TextDocumentContentChangeWholeDocument(text)]
            ),
        )

    def close(self):
        self.tell("textDocument/didClose", types.DidCloseTextDocumentParams(self.named))

    def quit(self):
        self.ask("shutdown", None)
        self.tell("exit", None)
        self.wait(self.client.stop)

    def statuses(self):
        """The server answers a client like this one when the check has ended, or at least in time."""
        for _ in range(6):
            hints = self.ask(
                "textDocument/inlayHint", types.InlayHintParams(self.named, EVERYWHERE)
            )
            if len(hints) >= self.text.count("## "):
                break
        return [(hint.position.line, hint.label) for hint in hints]

    def versions(self):
        return [one for one in self.published if (one.uri, one.version) == (self.uri, self.version)]

    def marked(self, published=None):
        """Each diagnostic's code, and the text that it underlines."""
        if not published:
            self.statuses()
        found = (published or self.versions()[-1]).diagnostics
        return [
            (one.code, self.text[self.offset(one.range.start) : self.offset(one.range.end)])
            for one in found
        ]

    def offset(self, position):
        lines = self.text.split("\n")
        before = (
            lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        )
        return sum(len(line) + 1 for line in lines[: position.line]) + len(before)

    def after(self, words):
        before = self.text[: self.text.index(words) + len(words)]
        return types.Position(
            before.count("\n"), len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
        )

    def edited(self, edit):
        return (
            self.text[: self.offset(edit.range.start)]
            + edit.new_text
            + self.text[self.offset(edit.range.end) :]
        )

    def fixed(self):
        """The text as each quick fix would leave it."""
        self.statuses()
        place = types.Range(self.after("## "), self.after("## "))
        actions = self.ask(
            "textDocument/codeAction",
            types.CodeActionParams(self.named, place, types.CodeActionContext([])),
        )
        return [self.edited(*action.edit.changes[self.uri]) for action in actions]

    def until(self, condition):
        async def call():
            while not condition():
                await asyncio.sleep(0.02)

        self.wait(call)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    # Nothing in the folder that an editor starts in may be taken for one of Python's modules.
    folder = write(
        tmp_path_factory.mktemp("start"),
        {f"{name}.py": "raise SystemExit" for name in ("random", "sympy")},
    )
    with asyncio.Runner() as loop:
        editor = Editor(loop, folder)
        yield editor
        editor.quit()


@pytest.fixture
def editor(server):
    yield server
    server.close()


@pytest.mark.parametrize("mark, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_ranges_are_exact_in_unsaved_text(editor, tmp_path, mark, newline):
    text = "## 😀 é\u2028 $\\alpah$?\n\n-\t𝑥\t$a + \\begin{foo}\\end{foo}$ ![a](no.png)\n\n## Sum?\n\n😀 $$1 + 1\n= 3$$\n\n## Plan?\n<!-- kind: odd -->\n"
    editor.open(tmp_path / "new.md", mark + text.replace("\n", newline))
    assert editor.marked() == [
        ("unknown-command", "\\alpah"),
        ("unknown-environment", "\\begin{foo}"),
        ("missing-media", "![a](no.png)"),
        ("refuted", "= 3"),
        ("metadata", "kind"),
    ]
    assert snapshot(tmp_path) == {}


def test_syntax_comes_first_and_verdicts_move_with_their_cards(editor):
    editor.open("untitled:Untitled-1", RIGHT + WRONG.replace("What", "So what"))
    assert editor.statuses() == [(0, "verified"), (4, "refuted")]
    editor.type("## New $\\alpah$\n\nCard\n\n" + editor.text)
    editor.until(editor.versions)
    assert editor.marked(editor.versions()[0]) == [
        ("unknown-command", "\\alpah"),
        ("refuted", "2x^2"),
    ]


def test_stale_work_is_dropped(editor, tmp_path):
    editor.open(
        tmp_path / "a.md",
        "".join(f"## $\\int x^{{{n}}} e^x dx = ?$\n\n$e^x$\n\n" for n in range(2, 400)),
    )
    editor.until(lambda: any(one.diagnostics for one in editor.versions()))
    editor.type(WRONG)
    editor.type(RIGHT)
    assert editor.statuses() == [(0, "verified")]
    later = editor.published[editor.published.index(editor.versions()[0]) :]
    assert all(one.version == editor.version and not one.diagnostics for one in later)


def test_hover_gives_the_statement_and_the_formulas_verdict(editor, tmp_path):
    editor.open(tmp_path / "a.md", RIGHT)
    editor.statuses()
    card, formula = (
        editor.ask(
            "textDocument/hover", types.HoverParams(editor.named, editor.after(words))
        ).contents
        for words in ("What", "$3x")
    )
    assert card.kind == "plaintext" and card.value.startswith("verified") and "3x^2" in card.value
    assert "proved" in formula.value.removeprefix(card.value)


@pytest.mark.parametrize(
    "card, old, new",
    [
        (WRONG, "2x", "3x"),
        ("## If $f(x) = x^3 - 3x$, what is $f'(x)$?\r\n\r\n😀 $f'(x)=3x^{2}\\,+3$\r\n", "+", "-"),
        ("## Differentiate $\\cos x$\n\n$\\sin x$\n", "\\sin", "-\\sin"),
        ("## $(a+b)^2 = {{c1::a^2 - 2ab + b^2}}$\n", "-", "+"),
        (
            "## Expand\n\n$\\newcommand{\\u}{a}$ $\\left( \\u+b \\right)^2 = \\u^2 + 3\\u b + b^2$\n",
            "3",
            "2",
        ),
        ("## Solve $3x + 17 = 158$\n\nIt is **48**.\n", "48", "47"),
        ("## Which letter?\n\n$\\alpah$\n", "alpah", "alpha"),
    ],
)
def test_a_slip_is_mended_in_the_authors_own_spelling(editor, tmp_path, card, old, new):
    editor.open(tmp_path / "a.md", card)
    assert editor.fixed() == [card.replace(old, new)]


@pytest.mark.parametrize("block", ["", "\r\n~~~check\r\nlet x : real\r\n~~~\r\n"])
def test_a_remedy_goes_into_the_check_block_and_verifies_the_card(editor, tmp_path, block):
    editor.open(
        tmp_path / "a.md",
        f"## Mikä on funktion $x^3$ muutosnopeus?\r\n\r\n$3x^2$\r\n{block}\r\n## Who?\r\n\r\nGauss\r\n",
    )
    assert editor.marked() == [("partial", "## Mikä on funktion $x^3$ muutosnopeus?")]
    (text,) = editor.fixed()
    assert text.count("check") == 1 and "\r\nasks derivative\r\n" in text
    editor.type(text)
    assert [status for _, status in editor.statuses()] == ["verified", "prose"]


def test_the_outline_has_cards_under_their_titles(editor, tmp_path):
    editor.open(
        tmp_path / "a.md",
        "## First\na\n\n# Title\n\n##\n<!-- id: b -->\nSecond\n\n---\n```\n## code\n```\n",
    )
    first, title = editor.ask(
        "textDocument/documentSymbol", types.DocumentSymbolParams(editor.named)
    )
    assert (first.name, title.name, [card.name for card in title.children]) == (
        "First",
        "Title",
        ["Second"],
    )
    assert (title.range.start.line, title.range.end.line) == (3, 12)


@pytest.mark.parametrize(
    "text, completed",
    [
        ("## Q\n<!-- id: a; ki| -->", "kind"),
        ("## Q\n<!-- kind: typed; accept: lowest t| -->", "lowest terms"),
        ("---\nrel|\n---\n## Q", "release"),
        ("## Q\nA\n```check\nas|\n```", "asks"),
        ("## Q\nA\n```check\nlet x : real\nasks der|", "derivative"),
        ("## Q\nA\n```check\nis Dar|\n```", "Darcy's law"),
        ("## Q\n```check\n```\nasks |", None),
        ("## Q\n<!-- id: a --> |", None),
    ],
)
def test_completion(editor, tmp_path, text, completed):
    write(tmp_path, {"deck.toml": "id = 'a'", "definitions.toml": LAW})
    editor.open(tmp_path / "a.md", text.replace("|", ""))
    before, after = text.split("|")
    items = {
        item.label: item
        for item in editor.ask(
            "textDocument/completion", types.CompletionParams(editor.named, editor.after(before))
        )
    }
    assert "ignore" not in items and bool(items) == bool(completed)
    if completed:
        result = editor.edited(items[completed].text_edit)
        assert (
            result.endswith(completed + after)
            and result.removesuffix(completed + after) == before[: before.rindex(completed[:2])]
        )


def test_the_project_is_honoured_and_followed(editor, tmp_path):
    files = {
        "deck.toml": "id = 'a'\n[macros]\nflow = 'Q'",
        "definitions.toml": LAW,
        "content/a.md": "## Who?\n<!-- id: a -->\nGauss",
    }
    editor.open(
        write(tmp_path, files) / "content/b.md",
        "## Darcy's law\n<!-- id: a -->\n\n$\\flow = K A i$\n",
    )
    assert (editor.statuses(), editor.marked()) == (
        [(0, "verified")],
        [("duplicate-id", "## Darcy's law")],
    )
    for name, code in (("definitions.toml", "bad-definition"), ("deck.toml", "config")):
        write(tmp_path, {name: "id ="})
        editor.until(
            lambda code=code: code in [one.code for one in editor.versions()[-1].diagnostics]
        )
    write(tmp_path, {"deck.toml": "id = 'a'"})
    editor.until(
        lambda: "unknown-command" in [one.code for one in editor.versions()[-1].diagnostics]
    )


def test_a_file_outside_the_deck_is_left_alone(editor, tmp_path):
    editor.open(
        write(tmp_path, {"deck.toml": "id = 'a'", "content/a.md": RIGHT}) / "README.md",
        "##Usage $\\alpah$",
    )
    assert editor.marked() == []


def test_scripts_run_only_when_asked(editor, tmp_path):
    script = f"import os\nopen({str(tmp_path / 'ran')!r}, 'w').close()\nos.write(1, b'noise')\nraise ValueError"
    file, text = write(tmp_path, {"f.py": script}) / "a.md", "## Shape?\n\n![A line](f.py)\n"
    editor.open(file, text)
    assert editor.marked() == [("scripts-not-allowed", "![A line](f.py)")]
    assert not (tmp_path / "ran").exists()
    with asyncio.Runner() as loop:
        trusting = Editor(loop, tmp_path, "--allow-scripts")
        trusting.open(file, text)
        trusting.until(lambda: any(one.diagnostics for one in trusting.versions()))
        trusting.quit()
    assert (tmp_path / "ran").exists()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    code, _, err = run("lsp")
    assert code == 2 and "proofdeck[lsp]" in err
