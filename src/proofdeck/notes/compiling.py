"""Reads, validates and renders sections. Nothing here touches a file."""

from collections.abc import Iterable

from proofdeck import limits
from proofdeck.config import Config
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.model import CheckLine, Note
from proofdeck.notes.compiled import Compiled, Description
from proofdeck.notes.formulas import card_formulas, check_lines, expanded_plot, prepare_formulas
from proofdeck.render.escaping import verbatim
from proofdeck.render.fields import Content, content_of, note_fields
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
    if section.level == 2:
        card = read_card(section, setting.path, setting.links, setting.defaults)
    else:
        card = read_description(section, setting.path, setting.links)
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

    renderer = Renderer(card, formulas, [])
    if section.level < 2:
        html = renderer.blocks(card.answer)
        if html or section.level == 1:
            into.descriptions.append(Description(setting.deck, html, span))
        return
    content = content_of(card, renderer, span, into.diagnostics)
    into.notes.append(note_of(card, content, setting, section.line))
    if not card.pinned:
        into.unpinned.append(span)
    if renderer.media:
        media = (expanded_plot(one, setting.macros, into.diagnostics) for one in renderer.media)
        into.media.append((span, tuple(media)))


def note_of(card: Card, content: Content, setting: Setting, line: int) -> Note:
    kind, settings = card.kind, card.settings
    if card.numbers:
        from proofdeck.notes.clozes import portable

        if (front := portable(content.front)) != content.front:
            content = content._replace(front=front, is_mended=True)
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
        line,
        (),
        settings.is_draft,
        settings.release,
        int(content.is_mended),
    )


def _tag_set(tags: Iterable[str]) -> tuple[str, ...]:
    """As Anki keeps them, so that their order is no edit."""
    return tuple(tag for _, tag in sorted({tag.casefold(): tag for tag in tags if tag}.items()))
