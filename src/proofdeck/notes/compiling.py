"""Reads, validates and renders sections. Nothing here touches a file."""

from collections.abc import Iterable

from proofdeck import limits
from proofdeck.config import Config
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.kinds import Kind
from proofdeck.model import CheckLine, Note
from proofdeck.notes.compiled import Compiled, Description
from proofdeck.notes.formulas import card_formulas, check_lines, expanded_plot, prepare_formulas
from proofdeck.render.escaping import verbatim
from proofdeck.render.fields import note_fields, typed_answer
from proofdeck.render.sides import Renderer
from proofdeck.source.cards import Card, read_card, read_description
from proofdeck.source.ids import derive_guid
from proofdeck.source.outline import Outline, Setting, read_outline
from proofdeck.source.sections import Section
from proofdeck.tex.formula import states_relation


def outline_of(data: bytes, path: str, config: Config) -> Outline:
    try:
        return read_outline(data, path, config)
    except InputError as error:
        return Outline([], list(error.diagnostics))


def compile_outline(outline: Outline, survey: bool) -> Compiled:
    compiled = Compiled.empty()
    compiled.diagnostics.extend(outline.problems)
    previous, counted, limit_errors = None, 0, 0
    for setting, section in outline.sections:
        if len(compiled.diagnostics) > counted:
            limit_errors += sum(
                one.code.endswith("limit") for one in compiled.diagnostics[counted:]
            )
            counted = len(compiled.diagnostics)
        if limit_errors >= limits.ERRORS_OVER_LIMITS:
            message, hint = "reading stops here", "mend the cards above that are over a limit"
            compiled.diagnostics.append(
                Diagnostic("limit", Span(setting.path, section.line), message, hint)
            )
            break
        if setting is not previous:
            previous = setting
            file_lines = check_lines(setting.checks, setting.macros, compiled.diagnostics)
        try:
            _compile_section(setting, section, file_lines, survey, compiled)
        except RecursionError:  # in Python-Markdown, by emphasis within emphasis
            message = "the emphasis in this card is nested hundreds deep"
            span = Span(setting.path, section.line)
            compiled.diagnostics.append(
                Diagnostic("limit", span, message, "put it in a code block")
            )
    compiled.unchecked_equations[:] = [sum(compiled.unchecked_equations)]
    return compiled


def _compile_section(
    setting: Setting,
    section: Section,
    file_lines: tuple[CheckLine, ...],
    survey: bool,
    into: Compiled,
) -> None:
    span = Span(setting.path, section.line)
    card = (read_card if section.level == 2 else read_description)(
        section, setting.path, setting.links
    )
    into.diagnostics.extend(card.problems)
    formulas = (
        prepare_formulas(card.pieces, setting.macros, into.diagnostics) if card.pieces else {}
    )
    if (setting.checked or survey) and (
        formulas or card.checks or (file_lines and not into.formulas)
    ):
        into.formulas.append(
            (span, card_formulas(card, formulas, setting, file_lines, into.diagnostics))
        )
    if formulas and not setting.checked:
        into.unchecked_equations.append(sum(states_relation(f.tex) for f in formulas.values()))

    renderer = Renderer(card.pieces, formulas, card.kind.is_cloze)
    if section.level < 2:
        html = renderer.blocks(card.answer)
        if html or section.level == 1:
            into.descriptions.append(Description(setting.deck, html, span))
        return
    into.notes.append(note := _note(card, renderer, setting, section.line))
    if not card.problems and not (note.front and (note.back or note.kind.is_cloze)):
        message = "one side of this card shows nothing"
        into.diagnostics.append(Diagnostic("no-answer", span, message, "add text to it"))
    if not card.pinned:
        into.unpinned.append(span)
    if renderer.media:
        media = (expanded_plot(one, setting.macros, into.diagnostics) for one in renderer.media)
        into.media.append((span, tuple(media)))
    if card.kind == Kind.TYPED and card.answer and not typed_answer(card, renderer):
        message = "Anki compares one line of text, and this answer does not start with one"
        hint = "start the answer with what is to be typed, or remove `kind: typed`"
        into.diagnostics.append(Diagnostic("typed", span, message, hint))


def _note(card: Card, renderer: Renderer, setting: Setting, line: int) -> Note:
    cloze = card.kind.is_cloze
    cards = tuple(number - 1 for number in card.numbers) if cloze else card.kind.ordinals
    return Note(
        card.id,
        card.guid or derive_guid(setting.deck_id, card.id, cloze),
        card.kind,
        setting.deck,
        note_fields(card, renderer, verbatim(setting.topic)),
        _tag_set((*setting.tags, *card.tags)) if card.tags or setting.tags else (),
        cards,
        card.summary,
        setting.path,
        line,
    )


def _tag_set(tags: Iterable[str]) -> tuple[str, ...]:
    """As Anki keeps them, so that their order is no edit."""
    return tuple(tag for _, tag in sorted({tag.casefold(): tag for tag in tags if tag}.items()))
