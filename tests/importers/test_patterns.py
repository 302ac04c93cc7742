"""The forms in the table of patterns, `--pattern`, and which files of a folder are read."""

import pytest

SUMS = [(r"What is \(2 + 2\)?", r"\(4\)"), ("Name a prime.", "Seven")]
NOTES = "# Reading\n\n## Background\n\nAddition joins two quantities.\n\n## More\n\nAny school book has it.\n"
SAME_CARDS = {
    "nested list": {"a.md": "---\ntitle: A::B\n---\n\n- What is $2 + 2$?\n\n    $4$\n\n- Name a prime.\n\n    Seven\n"},
    "nested list, tight": {"a.md": "1. What is $2 + 2$?\n\t- $4$\n2. Name a prime.\n\n   Seven\n", "--from": "nested-list"},
    "one card to a file": {"1.md": "### What is $2 + 2$?\n\n---\n\n$4$\n", "2.md": "Name a prime.\n\n---\nSeven"},
    "ankdown": {"a.md": "What is $2 + 2$?\n%\n$4$\n%\nsums, easy\n--- \n\nName a prime.\n%\nSeven\n"},
    "ankdown, headed": {"a.md": "## What is $2 + 2$?\n\n%\n\n$4$\n\n## Name a prime.\n\n%\n\nSeven\n"},
    "Pandoc's fenced divs": {"a.md": '::: {.front id=a}\nWhat is $2 + 2$?\n:::\n\n::: {.back}\n$4$\n:::\n::: front\nName a prime.\n:::\n::: back\nSeven\n:::\n'},
    "org-drill": {"a.org": "* What is $2 + 2$? :drill:\n** Answer\n$4$\n* Name a prime.\t:x:drill:\nSeven\n"},
    "LaTeX notes": {"a.tex": "\\begin{note}\n\\xfield{What is $2 + 2$?} % easy\n\\begin{field}$4$\\end{field}\n\\end{note}\n\\begin{flashcard}{Name a prime.} Seven \\end{flashcard}"},
    "Q:/A:/C: Markdown": {"a.md": "P: What is $2 + 2$?\nS: $4$\nP: Name a prime.\nS: Seven\n"},
}  # fmt: skip


@pytest.mark.parametrize("name", SAME_CARDS)
def test_each_form_is_recognised_and_read(imported, name):
    files = dict(SAME_CARDS[name])
    options = ("--from", files.pop("--from")) if "--from" in files else ()
    result = imported(files | {"README.md": NOTES}, *options)
    assert (result.sides, result.err) == (SUMS, "")
    assert f"({name.partition(',')[0]})" in result.out


def test_files_of_one_card_win_over_the_sections_of_notes(imported):
    files = {f"cards/{n}.md": f"### What is {n}?\n\n---\n\nIt is {n}.\n" for n in range(2)}
    files["cards/2.md"] = "Why?\n\n---\n\nSo.\n\n## Summary\n\nShort.\n"
    files["cards/3.md"] = "---\ntags: [both]\n---\ndog\n\n---\n\n---\n\nchien\n"
    result = imported(files | {"notes/n.md": NOTES})
    assert result.sides == [
        *((f"What is {n}?", f"It is {n}.") for n in range(2)),
        *[("Why?", "So. Summary Short."), ("dog", "chien"), ("chien", "dog")],
    ]
    assert set(result.decks) == {"cards"}
    assert "n.md:1:1: warning[unread-card]" in result.err


def test_a_note_with_a_rule_does_not_displace_a_deck(imported):
    files = {f"{n}.md": f"## dog {n}\n\nchien\n\n---\n\n## cat {n}\n\nchat\n" for n in range(2)}
    result = imported(files | {"docs/about.md": "By me\n\n---\n\n2027\n"})
    assert [back for _, back in result.sides] == ["chien", "chat"] * 2


@pytest.mark.parametrize(
    "text", ["- Fruit\n  - apple\n  - pear\n- Nuts\n  - pecan\n", "- milk\n- eggs\n- tea\n"]
)
def test_an_outline_is_no_deck(imported, text):
    assert imported({"a.md": text}).code == 1


def test_a_rule_under_a_title_does_not_make_a_deck_one_card(imported):
    text = "Sums\n\n---\n\nQuestion: One?\nAnswer: 1\n\nQuestion: Two?\nAnswer: 2\n"
    assert imported({"a.md": text}).sides == [("One?", "1"), ("Two?", "2")]


def test_a_list_under_a_question_is_its_answer(imported):
    result = imported({"a.md": "## Which tests?\n\n- Is it even?\n  - halve it\n"})
    assert result.sides == [("Which tests?", "Is it even? halve it")]


def test_a_nested_list_keeps_blocks_tags_and_headings(imported):
    text = (
        "# Sums\n\n- A wrapped\n  question?\n\n    So:\n    $$\n    a\n    $$\n\n    - one\n    - two\n\n"
        "    tags: easy, first year\n\n- Code?\n\n    ```\n    - x\n    ```\n\nStray words.\n"
    )
    result = imported({"a.md": text})
    assert result.sides == [("A wrapped question?", r"So: \[a\] one two"), ("Code?", "- x")]
    assert result.notes[0].tags == ["easy", "first_year"]
    assert "# Sums" in result.text
    assert "a.md:22:1: warning[not-a-card]: 'stray words'" in result.err


def test_problems_stand_among_other_cards(imported):
    text = (
        '+++\ntags = ["sums"]\n+++\n\nQ: Name them.\nA: They are\n\nP: pressure\nS: entropy\n\n'
        "## Worked example\n\nP: What do 5 pens cost?\n\nS:\nTen coins.\n"
    )
    result = imported({"a.md": text})
    assert result.sides == [
        ("Name them.", "They are P: pressure S: entropy"),
        ("What do 5 pens cost?", "Ten coins."),
    ]
    assert result.notes[1].tags == ["sums"]
    assert result.err.count("warning[card-boundaries]") == 1


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        (r"$\lbrack 0, 1) $ and so $x = 4$ too", r"$\lbrack 0, 1)$ and so $x = 4$ too"),
        ("$ M$, or $n + 1 $.", "$M$, or $n + 1$."),
        ("It costs $5 and $x^2$ is more", "It costs $5 and $x^2$ is more"),
        ("US$ 5 to US$ 10, $a = $b", "US$ 5 to US$ 10, $a = $b"),
    ],
)
def test_a_space_inside_one_dollar_is_trimmed(imported, typed, written):
    result = imported({"a.md": f"C: {typed} [x]\n"})
    assert result.body == f"## {written} {{{{c1::x}}}}"


ORG = r"""#+TITLE: Maths
#+FILETAGS: :all:
#+LATEX_HEADER: \newcommand{\RR}{\mathbb{R}}
# A comment.
* Sets
** Line                                                    :first:drill:
   SCHEDULED: <2027-05-14 Fri>
   :PROPERTIES:
   :ID:       f5c0-1
   :DRILL_LAST_INTERVAL: 11.09
   :END:
   Is $[0, 1]$ /closed/ in \(\RR\), and *is* a*b*c =a[0]=?
*** Answer
    Yes: see [[https://example.com][this]] and [[file:p.png]].
    #+BEGIN_SRC python
    x = [1]
    #+END_SRC
*** Table
    | a | b |
** Both :drill:
[Lima||city] is in <[Peru]>.
** Each :drill:
:PROPERTIES:
:DRILL_CARD_TYPE: hide1cloze
:END:
[one] \[ x[1] \] [two]
*** Noun :drill:
:PROPERTIES:
:DRILL_CARD_TYPE: twosided
:END:
**** Spanish
el gato
**** English
the cat
* Notes
No card.
"""


def test_org_drill(imported, picture):
    result = imported({"a.org": ORG, "p.png": picture()})
    assert result.sides == [
        (
            r"Line Is \([0, 1]\) closed in \(\mathbb{R}\), and is a*b*c a[0]?",
            "Yes: see this and [img]. x = [1] Table a b",
        ),
        ("Both [city] is in [...].", "Both Lima is in Peru."),
        (r"Each [...] \[x[1]\] two", r"Each one \[x[1]\] two"),
        (r"Each one \[x[1]\] [...]", r"Each one \[x[1]\] two"),
        ("el gato", "the cat Noun"),
        ("the cat", "el gato Noun"),
    ]
    assert (set(result.decks), result.notes[0].tags) == ({"Maths"}, ["all", "first"])
    assert "id: f5c0-1" in result.text
    assert "*closed* in" in result.text
    assert "review histories: 1" in result.out
    assert result.err.count("warning[") == 1
    assert "a.org:36:1: warning[not-a-card]" in result.err


MAIN = r"""\documentclass{article}
\usepackage{mine}
\newcommand{\refs}[1]{{\scriptsize\textit{See} #1\par}}
\newcommand{\xfield}[1]{#1\newpage}
\begin{document}
\input{parts/one}
\end{document}
"""
PART = r"""\section{Rings}
\tags{algebra}
% \begin{note}\xfield{old}\xfield{gone}\end{note}
\begin{note}
  \xplain{id-1} \tags{easy}
  \xfield{K\"ahler's \emph{ring} \ZZ, at 5\%}
  \begin{field}
    \begin{enumerate}[label=(\alph*)] \item $a < b$ % why
    \item \includegraphics[width=2cm]{p} \end{enumerate} \vspace*{\stretch{2}}
    \refs{\S~3}
  \end{field}
  \begin{plain}<b>more</b>\end{plain}
\end{note}
\tags{tables}
\begin{note}
  \xfield{Table}\begin{field}\begin{table}[h]\caption{Four}
  \begin{tabular}{l|p{2cm}} a & b \\ \hline c & d \\ \end{tabular}\end{table}\end{field}
  \xfield{Square}\begin{field}So: \begin{tikzcd} A \arrow[r] & B \end{tikzcd}\end{field}
\end{note}
\begin{note}{id-3} \field Title \field It is \cloze{2}odd\hint parity\clend. \field Sets \end{note}
"""


def test_latex_notes(imported, picture):
    style = r"\newcommand{\bb}{\mathbb} \newcommand{\ZZ}{\ensuremath{\bb{Z}}}"
    files = {"main.tex": MAIN, "parts/one.tex": PART, "mine.sty": style, "pics/p.png": picture()}
    result = imported(files | {"other.tex": r"\documentclass{book}\def\bb{x}"})
    assert result.sides == [
        (r"Kähler's ring \(\mathbb{Z}\), at 5%", r"a. \(a < b\) b. [img] See § 3 more"),
        ("Table", "Four a b c d"),
        ("Square", r"So: \begin{tikzcd} A \arrow[r] & B \end{tikzcd}"),
        ("Title It is [parity].", "Title It is odd. Sets"),
    ]
    assert [note.tags for note in result.notes[:2]] == [["algebra", "easy"], ["tables"]]
    assert all(part in result.text for part in ("id: id-1", "id: id-3", "# Rings", "| c | d |\n\n"))
    assert "xfield" not in (result.root / "deck.toml").read_text()
    assert (result.err.count("warning["), result.err.count("warning[latex]")) == (1, 1)


def test_an_authors_macro_in_a_formula_is_no_accent(imported):
    text = r"""\def\O{\mathcal{O}} \def\v#1{\mathbf{#1}} \def\index#1{i_#1}
    \begin{note}\xfield{\O\ \v{C}ech}\xfield{$\O$ \(\v{x}\) \begin{gather}\index{n}\end{gather}}\end{note}"""
    assert imported({"a.tex": text}).sides == [
        ("Ø Čech", r"\(\mathcal{O}\) \(\mathbf{x}\) \[\begin{gather}i_n\end{gather}\]")
    ]


def test_each_document_keeps_its_own_macros(imported):
    text = r"\documentclass{book}\def\set{%s}\def\K{\set{K}}\begin{document}\begin{note}\xfield{%s}\xfield{$a$$\K$}\end{note}"
    fonts = {"a": r"\mathbb", "b": r"\mathbb", "c": r"\mathbf"}
    result = imported({f"{name}.tex": text % (font, name) for name, font in fonts.items()})
    assert result.sides == [(name, rf"\(a\)\({font}{{K}}\)") for name, font in fonts.items()]


def test_a_latex_note_left_open_costs_no_other(imported):
    note = "\\begin{note}\\xfield{%s}\\xfield{a}\n"
    text = "".join(
        note % name + "\\end{note}\n" * (name != "two") for name in ("one", "two", "six")
    )
    result = imported({"a.tex": text})
    assert result.sides == [("one", "a"), ("six", "a")]
    assert "a.tex:3:1: warning[not-a-card]" in result.err


PATTERN = r"^(?:(?P<id>\w+)\. )?(?P<front>.+) => (?P<back>[^#@\n]+)(?:#(?P<tags>\w+) ?)?(?:@(?P<deck>.+))?"


def test_a_pattern_reads_any_text(imported):
    text = "n1. a*b*c => $x^2$ #easy @Top::Sub\nstray words\n{{c1::Lima}} lies => in Peru @Top\n"
    result = imported({"a.typ": text}, "--pattern", PATTERN)
    assert sorted(result.sides) == [("[...] lies", "Lima lies in Peru"), ("a*b*c", r"\(x^2\)")]
    assert sorted(result.decks) == ["Top", "Top::Sub"]
    assert "id: n1; tags: easy" in result.text
    assert "a.typ:2:1: warning[not-a-card]" in result.err


def test_a_pattern_reads_each_file_of_a_folder_in_its_language(imported):
    files = {"a.md": "**a** => b\n", "b.tex": r"\emph{c} => d", "c.txt": "*e* => f", "d.md": "No."}
    result = imported(files, "--pattern", PATTERN)
    assert result.sides == [("a", "b"), ("c", "d"), ("*e*", "f")]
    assert "not read as cards: d.md" in result.out


def test_text_that_a_pattern_steps_over_is_listed(imported):
    pattern = r"Ask \d+ (?P<front>.*)\n.*\nReply (?P<back>.*)"
    result = imported({"a.txt": "Ask 1 why\nsecret hint\nReply so\n"}, "--pattern", pattern)
    assert result.sides == [("why", "so")]
    assert result.err.count("warning[") == 1
    assert "a.txt:2:1: warning[not-a-card]: 'secret hint'" in result.err


@pytest.mark.parametrize(
    ("pattern", "code", "words"),
    [
        ("(?P<front>", 2, "no Python regular expression"),
        ("(?P<front>.)", 2, "needs the groups"),
        ("(?P<front>.)(?P<back>.)(?P<tag>.)", 2, "can have only"),
        ("(?P<front>x)(?P<back>y)", 1, "the pattern found none"),
        ("(?P<front>x?)(?P<back>y?)", 1, "the pattern found none"),
    ],
)
def test_a_pattern_that_cannot_work_says_why(imported, pattern, code, words):
    result = imported({"a.txt": "a => b\n"}, "--pattern", pattern)
    assert (result.code, words in result.err, result.root.exists()) == (code, True, False)


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"a.typ": "#card[a, b][c, d]\n#card[e, f][g, h]\n"}, "Typst"),
        ({"a.typ": "#card[a][b]", "README.md": "Mine."}, "Typst"),
        ({"a.tex": r"\begin{note}A remark, in passing.\end{note}"}, "LaTeX with no `note`"),
        ({"a.org": "* Why?\nSo.\n"}, "Org with no headline"),
        ({"a.txt": "<!DOCTYPE html>\n<p>a,b</p>"}, "HTML or XML"),
    ],
)
def test_a_form_that_is_not_read_is_named(imported, files, name):
    result = imported(files)
    assert (result.code, f"error[format]: {name}" in result.err) == (1, True)
