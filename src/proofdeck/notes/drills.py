"""Compiles a drill: as a template with its file, and later as its variants."""

import pickle
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from proofdeck.cache import cache_key
from proofdeck.diagnostics import Diagnostic, InputError, Span, has_errors
from proofdeck.drills.block import drill_error, read_drill
from proofdeck.drills.slots import slots_in, with_val
from proofdeck.model import CheckLine, MediaRequest
from proofdeck.notes.cards import gather_claims, note_of
from proofdeck.notes.compiled import Compiled, PendingDrill
from proofdeck.notes.formulas import expanded_plot, prepare_formulas
from proofdeck.render.escaping import verbatim
from proofdeck.render.fields import Content, content_of
from proofdeck.render.sides import Renderer
from proofdeck.render.variants import joined
from proofdeck.source.blocks import walk
from proofdeck.source.cards import Card, read_card
from proofdeck.source.outline import Setting
from proofdeck.source.pieces import Embed, Math, pieces_in
from proofdeck.source.sections import Section
from proofdeck.tex.formula import Prepared

if TYPE_CHECKING:  # these load sympy, which reading a file must not
    from proofdeck.drills.evaluation import Values
    from proofdeck.drills.variants import Variants

_ASKS_FORM = re.compile(r"(expand|factor|simplify)(?:i[sz]e)?\b", re.IGNORECASE)


def add_template(
    card: Card,
    setting: Setting,
    section: Section,
    file_lines: tuple[CheckLine, ...],
    survey: bool,
    into: Compiled,
) -> None:
    """The note that stands in changes whenever the variants would, so history needs no sympy."""
    span, macros = Span(setting.path, section.line), with_val(setting.macros)
    problems: list[Diagnostic] = []
    renderer = Renderer(card, prepare_formulas(card.pieces, macros, problems), {})
    # A value inside \text{…} is given its own dollars later.
    problems = [one for one in problems if not (one.code == "garbled" and r"\val" in one.message)]
    content = content_of(card, renderer, span, problems)
    media = tuple(expanded_plot(one, macros, problems) for one in renderer.media)
    problems += _values_in_prose(card, span)
    lines = ""
    try:
        drill = read_drill(card.drill, setting.macros)
        lines = repr([drill.variants, *(one[:-1] for one in (*drill.parameters, *drill.filters))])
    except InputError as error:
        problems += error.diagnostics
    content = content._replace(extra=f"{content.extra}<span hidden>{verbatim(lines)}</span>")
    into.notes.append(note_of(card, content, setting, section))
    into.media.extend([(span, media)] if media else [])
    into.diagnostics.extend(problems)

    # Nothing in the job has a line of the file, so a drill that moves stays in the cache.
    placeless = tuple(line._replace(span=Span(setting.path)) for line in file_lines)
    job = (setting._replace(checks=()), section.text.rstrip(), placeless, survey)
    pickled = b"" if has_errors([*card.problems, *problems]) else pickle.dumps(job)
    into.drills.append(PendingDrill(span, cache_key("drill", repr(job)), pickled, file_lines))


def _values_in_prose(card: Card, span: Span) -> Iterator[Diagnostic]:
    blocks = walk(card.blocks)
    for line, text in [(span.line, card.heading), *((one.line, one.text) for one in blocks)]:
        if (offset := max(text.find(r"\val{"), text.find(r"\val["))) >= 0:
            place = Span(span.path, line + text.count("\n", 0, offset))
            message, hint = r"this `\val` is outside any formula", "put it between dollars"
            yield Diagnostic("drill", place, message, hint)


def compile_variants(job: bytes, seed: str) -> Compiled:
    """As if the card's heading were on line 0."""
    compiled = Compiled.empty()
    try:
        _compile_variants(*pickle.loads(job), seed=seed, into=compiled)
    except InputError as error:
        return Compiled.empty()._replace(diagnostics=list(error.diagnostics))
    return compiled


def _compile_variants(
    setting: Setting,
    text: str,
    file_lines: tuple[CheckLine, ...],
    survey: bool,
    *,
    seed: str,
    into: Compiled,
) -> None:
    from proofdeck.drills.variants import Variants

    span = Span(setting.path, 0)
    section = Section(2, 0, text)
    card = read_card(section, setting.path, setting.links, setting.defaults)
    drill = read_drill(card.drill, setting.macros)
    setting = setting._replace(macros=with_val(setting.macros))
    templates = prepare_formulas(card.pieces, setting.macros, [])
    variants = Variants(drill, text + "".join(one.tex for one in templates.values()))
    media: dict[MediaRequest, int] = {}
    labels: dict[Content, str] = {}
    first_faults: dict[Diagnostic, Diagnostic] = {}
    for values in variants.drawn(f"{card.id} {seed}"):
        variant, formulas = _filled(card, templates, setting, variants, values)
        faults: list[Diagnostic] = []
        content = content_of(variant, Renderer(variant, formulas, media), span, faults)
        if content in labels:
            continue
        labels[content] = label = variants.label(values)
        for fault in faults:
            hint = "rule these numbers out with a `given` line"
            named = fault._replace(message=f"with {label}, {fault.message}", hint=hint)
            first_faults.setdefault(fault, named)
        claims = Compiled.empty()
        gather_claims(variant, formulas, setting, span, file_lines, survey, claims)
        for _, one in claims.formulas:
            lines = (
                line._replace(tex=variants.fill(line.tex, values, line.span))
                for line in one.card_lines
            )
            into.formulas.append((span, one._replace(variant=label, card_lines=tuple(lines))))
        into.diagnostics[:] = claims.diagnostics
        into.unchecked_equations[:] = claims.unchecked_equations

    if not (media or any(slot for one in templates.values() for slot in slots_in(one.tex))):
        hint = r"write `\val{a}` in a formula where the number `a` is to stand"
        raise drill_error(span, "nothing on this card uses the drill's numbers", hint)
    into.diagnostics.extend([*first_faults.values(), *_lints(labels, variants, span)])
    extras = [one.extra for one in labels]
    content = next(iter(labels))._replace(
        front=joined(card.id, [one.front for one in labels]),
        back=joined(card.id, [one.back for one in labels]),
        extra=extras[0] if len(set(extras)) == 1 else joined(card.id, extras),
    )
    note = note_of(card, content, setting, section)
    into.notes.append(note._replace(variants=tuple(labels.values())))
    into.media.extend([(span, tuple(media))] if media else [])


def _filled(
    card: Card,
    templates: dict[int, Prepared],
    setting: Setting,
    variants: "Variants",
    values: "Values",
) -> tuple[Card, dict[int, Prepared]]:
    pieces, formulas = list(card.pieces), {}
    forms = _forms_asked(card)
    for index, piece in enumerate(pieces):
        if isinstance(piece, Math):
            template, span = templates[index], piece.span
            tex = variants.fill(template.tex, values, span, forms.get(index, ""))
            marked = variants.fill(template.marked, values, span) if piece.blanks else tex
            hints = tuple(variants.fill(hint, values, span) for hint in template.hints)
            formulas[index] = template._replace(tex=tex, marked=marked, hints=hints)
        elif isinstance(piece, Embed) and piece.request.kind == "plot":
            request = expanded_plot(piece.request, setting.macros, [])
            source = variants.fill_plot(request.source, values, request.span)
            pieces[index] = piece._replace(request=request._replace(source=source))
    return card._replace(pieces=pieces), formulas


def _forms_asked(card: Card) -> dict[int, str]:
    """The answer to "Expand …" is to be expanded, and so on. By the piece of each such formula."""
    asked = _ASKS_FORM.match(card.summary)
    if not asked or card.kind.is_cloze:
        return {}
    blocks = [block for option in card.options for block in option.blocks] or card.answer
    return {index: asked[1].lower() for index, _ in pieces_in(blocks, card.pieces)}


def _lints(labels: dict[Content, str], variants: "Variants", span: Span) -> Iterator[Diagnostic]:
    for parameter in variants.unused():
        message = f"nothing uses `{parameter.name}`, and outside a `\\val` it stays a letter"
        hint = rf"write `\val{{{parameter.name}}}` where its number is to stand, or remove it"
        yield Diagnostic("drill", parameter.span, message, hint, "warning")
    answered: dict[str, Content] = {}
    for content, label in labels.items():
        if (other := answered.setdefault(content.front, content)).back != content.back:
            message = f"the question is the same with {labels[other]} as with {label}"
            message += ", and the answer is not"
            hint = r"show each parameter in the question, in a `\val`"
            yield Diagnostic("drill", span, message, hint, "warning")
            break
