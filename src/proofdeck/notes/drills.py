"""Compiles a drill: as a template with its file, and later as its variants."""

import pickle
from collections.abc import Iterator
from typing import TYPE_CHECKING

from proofdeck.cache import cache_key
from proofdeck.diagnostics import Diagnostic, InputError, Span, has_errors
from proofdeck.drills.block import drill_error, read_drill
from proofdeck.drills.slots import slots_in, with_val
from proofdeck.kinds import Kind
from proofdeck.model import CheckLine, MediaRequest
from proofdeck.notes.cards import expanded_media, gather_claims, note_of
from proofdeck.notes.compiled import Compiled, PendingDrill
from proofdeck.notes.formulas import check_lines, prepare_formulas
from proofdeck.notes.typed import with_key
from proofdeck.render.escaping import verbatim
from proofdeck.render.fields import Content, content_of
from proofdeck.render.sides import Renderer
from proofdeck.render.variants import joined
from proofdeck.source.cards import Card, read_card
from proofdeck.source.languages import has_decimal_comma
from proofdeck.source.outline import Setting
from proofdeck.source.sections import Section

if TYPE_CHECKING:  # it loads sympy, which reading a file must not
    from proofdeck.drills.variants import Variants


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
    media = tuple(expanded_media(one, macros, problems) for one in renderer.media)
    lines = ""
    try:
        drill = read_drill(card.drill, setting.macros, has_decimal_comma(card.settings.lang))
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
    from proofdeck.notes.variants import Filler

    span, section = Span(setting.path, 0), Section(2, 0, text)
    card = read_card(section, setting.path, setting.links, setting.defaults)
    filler = Filler(card, text, setting)
    variants, templates, setting = filler.variants, filler.templates, filler.setting
    media: dict[MediaRequest, int] = {}
    labels: dict[Content, str] = {}
    first_faults: dict[Diagnostic, Diagnostic] = {}
    for values, variant, formulas in filler.worth_asking(f"{card.id} {seed}"):
        faults: list[Diagnostic] = []
        content = content_of(variant, Renderer(variant, formulas, media), span, faults)
        if card.kind is Kind.TYPED:
            lines = (*file_lines, *check_lines(card.checks, setting.macros, []))
            content = with_key(content, variant, formulas, lines, span, faults, filler.rounding())
        if content in labels:
            continue
        labels[content] = label = variants.label(values)
        for fault in faults:
            hint = (
                fault.hint
                if fault.code == "typed"
                else "rule these numbers out with a `given` line"
            )
            named = fault._replace(message=f"with {label}, {fault.message}", hint=hint)
            first_faults.setdefault(fault, named)
        claims = Compiled.empty()
        gather_claims(
            variant, filler.for_checker(formulas, values), setting, span, file_lines, survey, claims
        )
        for _, one in claims.formulas:
            card_lines = (
                line._replace(tex=variants.fill(line.tex, values, line.span, variants.plain))
                for line in one.card_lines
            )
            into.formulas.append((span, one._replace(variant=label, card_lines=tuple(card_lines))))
        into.diagnostics[:] = claims.diagnostics
        into.unchecked_equations[:] = claims.unchecked_equations
        into.unchecked[:] = claims.unchecked

    if not (media or any(slot for one in templates.values() for slot in slots_in(one.tex))):
        hint = r"write `\val{a}` in a formula where the number `a` is to stand"
        raise drill_error(span, "nothing on this card uses the drill's numbers", hint)
    into.diagnostics.extend(
        [*first_faults.values(), *filler.warnings, *_lints(labels, variants, span)]
    )
    extras = [one.extra for one in labels]
    content = next(iter(labels))._replace(
        front=joined(card.id, [one.front for one in labels]),
        back=joined(card.id, [one.back for one in labels]),
        extra=extras[0] if len(set(extras)) == 1 else joined(card.id, extras),
    )
    note = note_of(card, content, setting, section)
    into.notes.append(note._replace(variants=tuple(labels.values())))
    into.media.extend([(span, tuple(media))] if media else [])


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
