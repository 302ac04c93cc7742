"""What one card adds to a compiled file, be it a plain card or a variant of a drill."""

import re
from collections.abc import Mapping
from functools import lru_cache

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import CheckLine, MediaRequest, Note
from proofdeck.notes.compiled import Compiled
from proofdeck.notes.formulas import card_formulas, expanded_plot, has_mathematics
from proofdeck.notes.origins import written_digest
from proofdeck.render.escaping import verbatim
from proofdeck.render.fields import Content, note_fields
from proofdeck.source.cards import Card
from proofdeck.source.ids import derive_guid
from proofdeck.source.outline import Setting
from proofdeck.source.sections import Section
from proofdeck.tex.formula import Prepared, states_relation
from proofdeck.tex.macros import Macros

_TEX_IN_LABEL = re.compile(r"((?<!\\)\$.+?\$|\\val(?:\[.*?\])?\{(?:[^{}]|\{[^{}]*\})*\})")


def gather_claims(
    card: Card,
    formulas: Mapping[int, Prepared],
    setting: Setting,
    span: Span,
    file_lines: tuple[CheckLine, ...],
    survey: bool,
    into: Compiled,
) -> None:
    if setting.mode != "survey" or survey:
        shown = card_formulas(card, formulas, setting, file_lines, into.diagnostics)
        into.formulas.extend([(span, shown)] if shown else [])
    elif card.heading and has_mathematics(card):
        into.unchecked.append(span)
    if formulas and setting.mode == "survey":
        into.unchecked_equations.append(sum(states_relation(f.tex) for f in formulas.values()))


def expanded_media(
    request: MediaRequest, macros: Macros, problems: list[Diagnostic]
) -> MediaRequest:
    """A plot's labels are words, in which only the formulas are TeX."""
    if request.kind != "plot":
        return request
    from proofdeck.figures.plot_blocks import without_label

    def expanded(tex: str, line: int) -> str:
        span = request.span._replace(line=line)
        return expanded_plot(request._replace(source=tex, span=span), macros, problems).source

    lines = []
    for number, whole in enumerate(request.source.split("\n"), start=request.span.line):
        line, label = without_label(whole)
        runs = _TEX_IN_LABEL.split(label)
        runs[1::2] = (expanded(tex, number) for tex in runs[1::2])
        lines.append(expanded(line, number) + "".join(runs))
    return request._replace(source="\n".join(lines))


def note_of(card: Card, content: Content, setting: Setting, section: Section) -> Note:
    kind, settings, unsplit = card.kind, card.settings, ""
    if card.numbers:
        from proofdeck.notes.clozes import portable

        if (front := portable(content.front)) != content.front:
            content, unsplit = content._replace(front=front), content.front
    return Note(
        card.id,
        settings.guid or derive_guid(setting.deck_id, card.id, kind.is_cloze),
        kind,
        setting.deck,
        note_fields(kind, content, verbatim(setting.topic), card.id),
        _tag_set((*setting.tags, *card.tags)) if card.tags or setting.tags else (),
        content.ordinals,
        card.summary,
        setting.path,
        section.line,
        (),
        settings.is_draft,
        settings.release,
        written_digest(card, section.text, setting),
        unsplit,
    )


@lru_cache(maxsize=256)
def _tag_set(tags: tuple[str, ...]) -> tuple[str, ...]:
    """As Anki keeps them, so that their order is no edit."""
    return tuple(tag for _, tag in sorted({tag.casefold(): tag for tag in tags if tag}.items()))
