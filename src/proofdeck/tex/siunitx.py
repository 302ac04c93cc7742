"""The numbers and units of LaTeX's siunitx, which MathJax lacks, as plain TeX."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from proofdeck.tex.blanks import closes_blank
from proofdeck.tex.macros import Macro
from proofdeck.tex.problems import ExpansionError
from proofdeck.tex.reader import Reader, made_from
from proofdeck.tex.tokens import FIRST_MARK, Token, join


def _table(pairs: str) -> dict[str, str]:
    """Entries are `command=symbol`, or one word for both."""
    return {"\\" + pair.partition("=")[0]: pair.rpartition("=")[2] for pair in pairs.split()}


_PREFIXES = _table(
    r"""quecto=q ronto=r yocto=y zepto=z atto=a femto=f pico=p nano=n micro=\mu milli=m centi=c
    deci=d deca=da deka=da hecto=h kilo=k mega=M giga=G tera=T peta=P exa=E zetta=Z yotta=Y
    ronna=R quetta=Q kibi=Ki mebi=Mi gibi=Gi tebi=Ti pebi=Pi exbi=Ei"""
)
_UNITS = _table(
    r"""ampere=A candela=cd kelvin=K kilogram=kg gram=g metre=m meter=m mole=mol second=s
    becquerel=Bq degreeCelsius={}^{\circ}C celsius={}^{\circ}C coulomb=C farad=F gray=Gy hertz=Hz
    henry=H joule=J katal=kat lumen=lm lux=lx newton=N ohm=\Omega pascal=Pa radian=rad siemens=S
    sievert=Sv steradian=sr tesla=T volt=V watt=W weber=Wb astronomicalunit=au bel=B dalton=Da
    day=d decibel=dB degree={}^{\circ} arcminute={}' arcsecond={}'' electronvolt=eV hectare=ha
    hour=h litre=L liter=L minute=min neper=Np tonne=t percent=\% angstrom=Å atomicmassunit=u bar
    barn=b knot=kn mmHg bit byte=B
    fg pg ng ug=\mu|g mg g kg pm nm um=\mu|m mm cm dm m km as fs ps ns us=\mu|s ms s
    fmol pmol nmol umol=\mu|mol mmol mol kmol pA nA uA=\mu|A mA A kA ul=\mu|l ml l hl
    uL=\mu|L mL L hL mHz Hz kHz MHz GHz THz mN N kN MN Pa kPa MPa GPa mohm=m\Omega kohm=k\Omega
    Mohm=M\Omega pV nV uV=\mu|V mV V kV W nW uW=\mu|W mW kW MW GW J uJ=\mu|J mJ kJ eV meV keV MeV
    GeV TeV kWh F fF pF nF uF=\mu|F mF H nH uH=\mu|H mH C nC uC=\mu|C mC K dB T mT uT=\mu|T"""
)
_POWERS_BEFORE = {r"\square": "2", r"\cubic": "3"}
_POWERS_AFTER = {r"\squared": "2", r"\cubed": "3"}
_PRODUCTS = (".", "~", r"\,", "\\ ")
_UNIT_END = r"\relax"
_ANGLES = (r"^{\circ}", "'", "''")

_MARKS = f"{FIRST_MARK}-\U0010ffff"
_NUMERAL = re.compile(rf"(?:[-+\d.,()eEdDx\s{_MARKS}]|\\pm|\\times|±|−)+")
_HAS_DIGITS = re.compile(r"\d(?!.*[eEdD]\s*$)")
_EXPONENT = re.compile(r"([\d.)]?)\s*[eEdD]\s*\+?(-?)0*(\d+)")
_UNCERTAIN = re.compile(r"[\d.]+\s*\\pm\s*[\d.]+")

MacroOf = Callable[[str], Macro | None]


def expand(reader: Reader, call: Token, macro_of: MacroOf) -> list[Token]:
    """What a command stands for. Its arguments are taken from the reader."""
    name, offset, depth = call
    has_unit = name.startswith((r"\SI", r"\si", r"\qty", r"\unit"))
    count = 0 if name in (r"\si", r"\unit") else 2 if name.endswith("range") else 1
    if name == r"\qty" and reader.peek() in ("(", "|"):
        hint = r"add `\require{physics}` to this file for the `\qty` of that package"
        raise ExpansionError(offset, "missing-argument", r"`\qty` lacks its number and unit", hint)
    options, *arguments = reader.arguments(call, Macro("", 1 + count + has_unit, ""))
    unit = ""
    if has_unit:
        with_slash = bool(re.search(r"per-mode\s*=\s*(?!power|reciprocal)\w", join(options)))
        unit = _unit(Reader(arguments.pop()), call, macro_of, with_slash)
    numbers = [join(argument) for argument in arguments]
    if name == r"\ang":
        parts = zip(numbers[0].split(";"), _ANGLES, strict=False)
        tex = "".join(_number(part) + sign for part, sign in parts if part.strip())
    elif name.endswith("list"):
        *first, last = (_quantity(number, unit) for number in numbers[0].split(";"))
        tex = r"\text{, }".join(first) + r"\text{ and }" * bool(first) + last
    else:
        tex = r"\text{ to }".join(_quantity(number, unit) for number in numbers) or unit
    return made_from(tex, offset, depth + 1)


def is_quantity(reader: Reader) -> bool:
    """Whether `{number}{` comes next, which the `\\qty` of the physics package is never given."""
    ahead = join(reader.waiting[:-60:-1])
    found = re.match(r"\s*(?:\[[^\]]*=[^\]]*\])?\{([^{}]+)\}\{", ahead)
    return bool(found and _is_numeral(found[1]))


def _is_numeral(text: str) -> bool:
    return bool(_NUMERAL.fullmatch(text) and _HAS_DIGITS.search(text))


def _quantity(number: str, unit: str) -> str:
    tex = _number(number, is_factor=bool(unit))
    if unit.removeprefix("{}") in _ANGLES:
        return tex + (unit if "^" in tex else unit.removeprefix("{}"))
    return rf"{tex}\,{unit}" if tex and unit else tex + unit


def _number(text: str, is_factor: bool = False) -> str:
    if not _is_numeral(text):
        return text.strip()
    text = text.strip().replace("−", "-").replace("±", "+-").replace("+-", r"\pm")
    text = re.sub(r"(?<![\d.])\.(?=\d)", "0.", re.sub(r"x(?=\s*[-\d.])", r"\\times ", text))
    if is_factor or _EXPONENT.search(text):
        text = re.sub(rf"-?{_UNCERTAIN.pattern}(?![\d.]|\s*\))", r"(\g<0>)", text)
    text = _EXPONENT.sub(
        lambda found: found[1] + r" \times " * bool(found[1]) + f"10^{{{found[2]}{found[3]}}}", text
    )
    return text.replace(",", "{,}")


@dataclass
class _Factor:
    symbol: str = ""
    power: str = ""
    divides: bool = False
    is_whole: bool = False  # else it is a prefix or letters so far, which a unit may follow
    before: str = ""  # the marks of blanks
    after: str = ""

    def tex(self, with_slash: bool) -> str:
        power = self.power
        if self.divides and not with_slash:
            power = power[1:] if power.startswith("-") else f"-{power or 1}"
        symbol = f"{{{self.symbol}}}" if power and self.symbol.endswith(("}", "'")) else self.symbol
        return f"{self.before}{symbol}{f'^{{{power}}}' if power else ''}{self.after}"


def _unit(reader: Reader, call: Token, macro_of: MacroOf, with_slash: bool) -> str:
    factors = _factors(reader, call, macro_of)
    above = [factor.tex(with_slash) for factor in factors if not (with_slash and factor.divides)]
    below = [factor.tex(with_slash) for factor in factors if with_slash and factor.divides]
    tex = r"\,".join(above)
    if below:
        divisor = r"\,".join(below)
        tex = f"{tex or 1}/" + (f"({divisor})" if len(below) > 1 else divisor)
    tex = re.sub(r"(?:\\,)?(/|\\cdot |\\times )(?:\\,)?", r"\1", tex)
    tex = tex.replace(r"(\,", "(").replace(r"\,)", ")").strip()
    if tex in ("", r"\%") or tex.removeprefix("{}") in _ANGLES:
        return tex
    return rf"\mathrm{{{tex}}}"


def _factors(reader: Reader, call: Token, macro_of: MacroOf) -> list[_Factor]:
    factors = [_Factor()]

    def unfinished() -> _Factor:
        if factors[-1].is_whole:
            factors.append(_Factor())
        return factors[-1]

    def fresh() -> _Factor:
        factors[-1].is_whole |= bool(factors[-1].symbol)
        return unfinished()

    def argument() -> str:
        return join(reader.argument(call) or []).strip()

    while reader.peek():
        text = reader.waiting.pop()[0]
        last = factors[-1]
        own = macro_of(text[1:]) if text[0] == "\\" else None
        reader.spend(1, call)
        if own and not (own.arguments or own.overloads or own.alias):
            reader.waiting += [(_UNIT_END, call[1], 0), *reversed(made_from(own.body, call[1], 0))]
        elif text == _UNIT_END:
            last.is_whole = True
        elif closes_blank(text):
            last.after += text
        elif text >= FIRST_MARK:
            fresh().before += text
        elif text in _PREFIXES:
            fresh().symbol = _PREFIXES[text]
        elif text == r"\per":
            fresh().divides = True
        elif text in _POWERS_BEFORE or text == r"\raiseto":
            fresh().power = _POWERS_BEFORE.get(text) or argument()
        elif text in _POWERS_AFTER or text in ("^", r"\tothe"):
            last.power, last.is_whole = _POWERS_AFTER.get(text) or _power(argument, reader), True
        elif text in ("_", r"\of"):
            last.symbol += f"_{{{argument()}}}"
        elif text in _PRODUCTS:
            fresh()
        elif text in ("/", "(", ")", r"\cdot", r"\times"):
            factor = fresh()
            factor.symbol, factor.is_whole = text + " " * (len(text) > 1), True
        elif text == "{":
            unfinished().symbol += f"{{{join(reader.until(('}',), call))}}}"
        else:
            factor = unfinished()
            is_unit = text in _UNITS and not own
            ends_word = text.isalpha() and join(reader.waiting[-1:]).isspace()
            factor.is_whole = is_unit or ends_word  # `m s` is not `ms`
            symbol = _UNITS[text].replace("|", " ") if is_unit else text
            after_command = re.search(r"\\[A-Za-z]+$", factor.symbol) and symbol[0].isalpha()
            factor.symbol += " " * bool(after_command) + symbol
    return [factor for factor in factors if factor.symbol or factor.before]


def _power(argument: Callable[[], str], reader: Reader) -> str:
    """`s^-1` is no TeX that anyone means, so the sign takes its digit along."""
    power = argument()
    return power + argument() if power == "-" and reader.peek().isdigit() else power
