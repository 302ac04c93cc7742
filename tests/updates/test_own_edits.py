"""What a learner has put into a drill or a cloze, when the author changes it too."""

import re

import pytest
from support import write

from proofdeck.merge import summary
from proofdeck.merge.base import Base, blank_numbers, checksum
from proofdeck.merge.corrections import FieldChange
from proofdeck.merge.fields import kept_text, merged_fields

DRILL = r"""## Differentiate $\val{a} x^3$
<!-- id: drill -->
It is $\val{3 a} x^2$
```drill
a : 2 .. 4
```
"""


@pytest.fixture
def drill(course, learner):
    write(course.folder, {"content/z.md": DRILL})
    course.merge()

    def type_in(*edits):
        back = learner.note("drill")["Back"]
        for old, new in edits:
            assert old in back
            back = back.replace(old, new, 1)
        course.change("drill", Back=back)

    return type_in


def widened(course):
    course.edit("2 .. 4", "5 .. 9", "content/z.md")
    plan = course.merge()
    assert not plan.corrections[0].mends_a_formula
    note = course.learner.note("drill")
    ours = next(one.fields[1] for one in plan.package.notes if one.guid == note.guid)
    assert note["Back"].startswith(ours)
    assert not re.search(r"\((?:6|9|12) ?x\^2", note.cards()[0].answer()), "an old answer"
    return plan, note["Back"].removeprefix(ours)


@pytest.mark.parametrize("is_merged_between", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        ("</p>", "<br>Power rule</p>", "Power rule"),
        ("</p>", "&nbsp;<b>Größe</b></p>", "<b>Größe</b>"),
        ("</p>", r"</p><p>Use \(n x^{n-1}\)</p>", r"<p>Use \(n x^{n-1}\)</p>"),
        ("</p>", "<br>One</p><p>Two</p>", "One<br>Two"),
        ("<p>", r"<p>\(n\) comes down<br>", r"\(n\) comes down"),
        ("It is", "It clearly is", "clearly"),
        ("</p></div></div>", "</p></div>Outside</div>", "Outside"),
    ],
)
def test_a_hint_shows_with_every_variant(course, learner, drill, old, new, hint, is_merged_between):
    drill((old, new))
    if is_merged_between:
        course.merge()
        assert learner.note("drill")["Back"].endswith(f"</div></div><div>{hint}</div>")
    assert widened(course)[1] == f"<div>{hint}</div>"
    assert not learner.note("drill")["Extra"]


def test_a_second_hint_joins_the_first(course, drill):
    drill(("</p>", r"<br>First \(y\)</p>"))
    course.merge()
    drill(("</p>", "<br>Second</p>"))
    assert widened(course)[1] == r"<div>Second</div><div>First \(y\)</div>"


def test_a_variant_that_was_rewritten_is_kept_off_the_card(course, learner, drill):
    drill(("x^2", "x^{2.0}"), ("</p>", "<br>Power rule</p>"))
    plan, added = widened(course)
    assert added == "<div>Power rule</div>"
    assert "x^{2.0}" in learner.note("drill")["Spare"]
    assert "1 drill with your earlier text kept in the field Spare" in summary.changes(plan)


def test_old_variants_that_an_earlier_merge_kept_under_extra_leave_the_card(course, learner, drill):
    old = learner.note("drill")["Back"].replace("</p>", "<br>Power rule</p>", 1)
    course.change("drill", Extra=kept_text("Back", old, True))
    widened(course)
    assert learner.note("drill")["Extra"] == "<div>Power rule</div>"
    assert old in learner.note("drill")["Spare"]


def test_their_blank_stays_in_study_through_the_authors_edits(course, learner):
    course.merge()
    course.change("group", Text=learner.note("group")["Text"].replace("has", "{{c3::has}}"))
    course.study()
    cards = course.state()["cards"]
    for old, new, text in [
        ("A {{", "Each {{", "Each {{c1::group}} {{c3::has}} one"),
        ("}} has", "}} holds", "Each {{c1::group}} {{c3::holds}} one"),
    ]:
        course.edit(old, new)
        course.merge()
        assert text in learner.note("group")["Text"]
        assert (course.state()["cards"], learner.note("group")["Extra"]) == (cards, "")


@pytest.mark.parametrize("is_format_2", [False, True])
@pytest.mark.parametrize(
    ("base", "theirs", "ours", "text", "is_kept"),
    [
        ("{{c1::a}} teh b", "{{c1::a}} teh {{c2::b::hint}}", "{{c1::a}} the b", "{{c1::a}} the {{c2::b::hint}}", False),
        ("{{c1::a}} teh b", "{{c1::a}} {{c2::teh b}}", "{{c1::a}} the b", "{{c1::a}} {{c2::the b}}", False),
        ("{{c1::a}} teh b", "{{c1::a}} teh {{c1::b}}", "{{c1::a}} the b", "{{c1::a}} the {{c1::b}}", False),
        ("{{c1::a b}} teh", "{{c1::a {{c2::b}}}} teh", "{{c1::a b}} the", "{{c1::a {{c2::b}}}} the", False),
        ("{{c1::a}} b x", "{{c2::{{c1::a}} b}} x", "{{c1::a}} b y", "{{c2::{{c1::a}} b}} y", False),
        (r"{{c1::a}} \(x^2\)", r"{{c1::a}} \({{c2::x}}^2\)", r"{{c1::a}} \(x^3\)", r"{{c1::a}} \({{c2::x}}^3\)", False),
        ("{{c1::a}} b c", "{{c1::a}} {{c2::b}} {{c3::c}}", "{{c1::z}} b c", "{{c1::z}} {{c2::b}} {{c3::c}}", False),
        ("{{c1::a}} {{c2::b}} c", "{{c1::a}} {{c2::b}} {{c3::c}}", "{{c1::a}} b c", "{{c1::a}} b {{c3::c}}", False),
        ("{{c1::a}} b c", "{{c1::a}} {{c2::b}} c", "{{c1::a}} b {{c2::c}}", "{{c1::a}} {{c2::b}} {{c2::c}}", False),
        ("{{c1::a}} b x", "{{c1::a}} {{c2::b}} x", "{{c1::a}} {{c2::b}} y", "{{c1::a}} {{c2::b}} y", False),
        ("<p>{{c1::a}} b</p>", "<p>{{c1::a}} {{c2::b}}<br>mine</p>", "<p>{{c1::z}} b</p>", "<p>{{c1::z}} {{c2::b}}<br>mine</p>", False),
        ("{{c1::a}} b x", "{{c1::a}} mine {{c2::b}} x", "{{c1::a}} b y", "{{c1::a}} {{c2::b}} y", True),
        ("{{c1::a}} b x", "{{c1::a}} (by {{c2::Abel}}) b x", "{{c1::a}} b y", "{{c1::a}} b y<div>(by {{c2::Abel}}) </div>", True),
        ("{{c1::a}}, b", "{{c1::a}}, {{c2::b}}", "{{c1::a}}", "{{c1::a}}", True),
    ],
)  # fmt: skip
def test_where_their_blanks_go(base, theirs, ours, text, is_kept, is_format_2):
    blanks = None if is_format_2 else blank_numbers(base)
    was = Base("", (checksum(base), checksum("")), frozenset(), blanks=blanks)
    (merged, extra), *_ = merged_fields(("Text", "Extra"), was, (theirs, ""), (ours, ""))
    assert (merged, bool(extra)) == (text, is_kept)


def test_the_report_marks_what_differs():
    change = FieldChange(
        "Back", r"<p>So \(a b\) holds</p>", r'<p>So \(a c\) holds <img src="a"></p>'
    )
    assert change.marked() == (
        r"<p>So <mark>\(a b\)</mark> holds</p>",
        r'<p>So <mark>\(a c\)</mark> holds<mark> <img src="a"></mark></p>',
    )
