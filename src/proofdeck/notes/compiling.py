"""Reads, validates and renders sections. Nothing here touches a file."""

from proofdeck import limits
from proofdeck.config import Config
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.kinds import Kind
from proofdeck.model import CheckLine, Description
from proofdeck.notes.cards import expanded_media, gather_claims, note_of
from proofdeck.notes.compiled import Compiled
from proofdeck.notes.formulas import check_lines, prepare_formulas
from proofdeck.render.fields import content_of
from proofdeck.render.sides import Renderer
from proofdeck.source.cards import read_card, read_description
from proofdeck.source.outline import Outline, Setting, read_outline
from proofdeck.source.sections import Section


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
    if section.level == 2 and not card.pinned:
        into.unpinned.append(span)
    if card.drill:
        from proofdeck.notes.drills import add_template

        add_template(card, setting, section, file_lines, survey, into)
        return
    formulas = (
        prepare_formulas(card.pieces, setting.macros, into.diagnostics) if card.pieces else {}
    )
    gather_claims(card, formulas, setting, span, file_lines, survey, into)
    renderer = Renderer(card, formulas, {})
    if section.level < 2:
        html = renderer.blocks(card.answer)
        if html or section.level == 1:
            held_back = setting.defaults.is_draft, setting.defaults.release
            into.descriptions.append(Description(setting.deck, html, span, *held_back))
        return
    content = content_of(card, renderer, span, into.diagnostics)
    if card.kind is Kind.TYPED:
        from proofdeck.notes.typed import with_key

        lines = (*file_lines, *check_lines(card.checks, setting.macros, []))
        content = with_key(content, card, formulas, lines, span, into.diagnostics)
    into.notes.append(note_of(card, content, setting, section))
    if renderer.media:
        media = (expanded_media(one, setting.macros, into.diagnostics) for one in renderer.media)
        into.media.append((span, tuple(media)))
