"""Takes in a project's own definitions, if the checker can use them."""

from proofdeck.algebra.core.errors import FormulaError
from proofdeck.algebra.definitions.variants import Misfit, variants_of
from proofdeck.algebra.library.definitions import PROJECT, adopt, definitions, read_topic


def adopt_if_sound(text: str) -> str:
    """Why it cannot be used, in which case the library stands alone; or else ""."""
    try:
        names = [definition.name for definition in read_topic(PROJECT, text)]
    except ValueError as error:
        adopt("")
        return str(error)
    adopt(text)
    fault = next(filter(None, map(_fault_in, names)), "")
    adopt("" if fault else text)
    return fault


def _fault_in(name: str) -> str:
    if unknown := [one for one in definitions()[name].includes if one not in definitions()]:
        return f"`{name}` includes `{unknown[0]}`, which is no definition"
    try:
        _ = [variant.placed for variant in variants_of(name)]
    except FormulaError as error:
        return f"a form of `{name}` cannot be read: {error}"
    except Misfit:
        return f"the indices in a form of `{name}` do not fit the `axes` of its roles"
    return ""
