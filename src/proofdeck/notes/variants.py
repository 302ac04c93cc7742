"""Fills a drill's card with each draw of its numbers, and passes over those not worth asking."""

from typing import NamedTuple

from proofdeck.algebra.library.words import language_of, words_in
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.drills import faults
from proofdeck.drills.block import drill_error, read_drill
from proofdeck.drills.evaluation import Values
from proofdeck.drills.options import read_options
from proofdeck.drills.slots import sides_of, slots_in, with_val
from proofdeck.drills.variants import Variants
from proofdeck.drills.writing import Notation
from proofdeck.figures.plot_blocks import read_plot
from proofdeck.notes.cards import expanded_media
from proofdeck.notes.formulas import prepare_formulas
from proofdeck.source.accept import Precision
from proofdeck.source.blocks import Block
from proofdeck.source.cards import Card
from proofdeck.source.languages import has_decimal_comma
from proofdeck.source.outline import Setting
from proofdeck.source.pieces import Embed, Math, pieces_in
from proofdeck.tex.formula import Prepared

_MOST_TRIVIAL = 200  # variants that are passed over before the search ends

Formulas = dict[int, Prepared]  # by their pieces


class Variant(NamedTuple):
    values: Values
    card: Card
    formulas: Formulas


class Filler:
    """Raises InputError."""

    def __init__(self, card: Card, text: str, setting: Setting) -> None:
        has_comma = has_decimal_comma(card.settings.lang)
        self._card, self._drill = card, read_drill(card.drill, setting.macros, has_comma)
        self.setting = setting._replace(macros=with_val(setting.macros))
        self.templates = prepare_formulas(card.pieces, self.setting.macros, [])
        formulas = [one.tex for one in self.templates.values()]
        self.variants = Variants(self._drill, text, formulas, has_comma)
        self.warnings: list[Diagnostic] = []
        self._asked = self._with_values([Block("paragraph", 0, card.heading), *card.question])
        self._result = [] if card.options else self._with_values(card.answer[:1])[-1:]

    def worth_asking(self, seed: str) -> list[Variant]:
        """If every variant is trivial, that is the author's design."""
        kept: list[Variant] = []
        trivial: list[Variant] = []
        for values in self.variants.drawn(seed):
            formulas = self._formulas(values, self.variants.notation)
            is_trivial = self._is_echo(formulas) or self._has_lost_letters(formulas)
            variant = Variant(values, self._with_plots(values), formulas)
            (trivial if is_trivial else kept).append(variant)
            if len(kept) == self._drill.variants or len(trivial) > _MOST_TRIVIAL:
                break
        if not kept and all(self._is_echo(one.formulas) for one in trivial):
            span, message = Span(self.setting.path, 0), "each variant's answer is its question"
            hint = r"a `\val` is worked out, so ask with `\frac{\val{a}}{\val{b}}` or the like"
            self.warnings.append(Diagnostic("drill", span, message, hint, "warning"))
        chosen = kept or trivial[: self._drill.variants]
        self._refuse_mixed_numbers(chosen)
        self._refuse_stray_letters(chosen[0])
        return chosen

    def for_checker(self, formulas: Formulas, values: Values) -> Formulas:
        is_plain = not self.variants.notation.has_comma and not any(
            "mixed" in slot.option for one in self.templates.values() for slot in slots_in(one.tex)
        )
        return formulas if is_plain else self._formulas(values, self.variants.plain)

    def rounding(self) -> Precision | None:
        """Of the value that the answer ends in."""
        slots = [slot for at in self._result for slot in slots_in(self.templates[at].tex)]
        return read_options(slots[-1].option).precision if slots else None

    def _with_values(self, blocks: list[Block]) -> list[int]:
        places = (at for at, _ in pieces_in(blocks, self._card.pieces) if at in self.templates)
        return [at for at in places if any(slots_in(self.templates[at].tex))]

    def _formulas(self, values: Values, notation: Notation) -> Formulas:
        formulas, forms = {}, self._forms_asked()
        for index, piece in enumerate(self._card.pieces):
            if isinstance(piece, Math):
                template, given = self.templates[index], (values, piece.span, notation)
                tex = self.variants.fill(template.tex, *given, forms.get(index, ""))
                marked = self.variants.fill(template.marked, *given) if piece.blanks else tex
                hints = tuple(self.variants.fill(hint, *given) for hint in template.hints)
                formulas[index] = template._replace(tex=tex, marked=marked, hints=hints)
        return formulas

    def _forms_asked(self) -> dict[int, str]:
        """The answer to "Expand …" is to be expanded, and so on. By the piece of each formula."""
        card = self._card
        opening = words_in(card.summary, language_of([card.summary]))[:1]
        # The other words for "simplify", such as "combine", ask for less than sympy would do.
        asked = [
            name
            for word in opening
            for name in word.named("task:")
            if name in ("expand", "factor") or name == word.text == "simplify"
        ]
        if card.kind.is_cloze or not asked:
            return {}
        blocks = [block for option in card.options for block in option.blocks] or card.answer
        return {index: asked[0] for index, _ in pieces_in(blocks, card.pieces)}

    def _with_plots(self, values: Values) -> Card:
        pieces = list(self._card.pieces)
        for index, piece in enumerate(pieces):
            if isinstance(piece, Embed) and piece.request.kind == "plot":
                request = expanded_media(piece.request, self.setting.macros, [])
                source = self.variants.fill_plot(request.source, values, request.span)
                self._refuse_clash(source, request.span)
                pieces[index] = piece._replace(request=request._replace(source=source))
        return self._card._replace(pieces=pieces)

    def _refuse_clash(self, plot: str, start: Span) -> None:
        try:
            name, span = read_plot(plot, start).across.name
        except InputError:  # which is reported when it is drawn
            return
        if self.variants.names.in_slots(name) != name:
            message = f"`{name}` is both this plot's variable and a parameter of the drill"
            raise drill_error(span, message, "give one of them another letter")

    def _is_echo(self, formulas: Formulas) -> bool:
        if len(self._asked) != 1:
            return False
        question = formulas[self._asked[0]]
        if question.marked != question.tex:  # an equation with a blank is its own answer
            first, *others = sides_of(question.tex)
            return len(others) == 1 and faults.is_echo(first, others[0])
        return any(faults.is_echo(question.tex, formulas[at].tex) for at in self._result)

    def _has_lost_letters(self, formulas: Formulas) -> bool:
        names = self.variants.names
        return any(
            faults.has_lost_its_letters(self.templates[at].tex, formulas[at].tex, names)
            for at in self._asked
        )

    def _refuse_mixed_numbers(self, chosen: list[Variant]) -> None:
        """Where the fraction is ever improper, a product is plainly meant."""
        for index, template in self.templates.items():
            numbers = [faults.mixed_number(template.tex, one.formulas[index].tex) for one in chosen]
            if all(numbers):
                label = self.variants.label(chosen[0].values)
                message = f"with {label}, {numbers[0]} could be a mixed number or a product"
                hint = r"write `\val[mixed]{w + r/d}` for the one, or `\cdot` for the other"
                raise drill_error(self._span_of(index), message, hint)

    def _refuse_stray_letters(self, variant: Variant) -> None:
        """A rounded result with a letter that the question lacks is short of a parameter."""
        others = [one.tex for at, one in variant.formulas.items() if at not in self._result]
        for index in self._result:
            known = faults.letters_in(
                [*others, *sides_of(variant.formulas[index].tex)[:-1], "xyzt"]
            )
            left = self.variants.rounded_letters(self.templates[index].tex, variant.values)
            if stray := min(left - known, default=""):
                message = f"this value is not worked out, since `{stray}` is no parameter"
                hint = f"give it its value, as in `{stray} = 9.81`"
                raise drill_error(self._span_of(index), message, hint)

    def _span_of(self, index: int) -> Span:
        piece = self._card.pieces[index]
        assert isinstance(piece, Math)
        return piece.span
