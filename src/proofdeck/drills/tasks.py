r"""Works out the task of a `\val[task]{…}`, from the forms by which the checker judges it."""

import re
from collections.abc import Sequence

from proofdeck.algebra.library.tasks import Task
from proofdeck.drills.arithmetic import Unworkable
from proofdeck.drills.writing import Expr, exact_tex

_SLOT = re.compile(r"#([A-Za-z]+)")
# The slots that a `\val`'s first, second and third value fill, by what that value is.
_PLACES = {
    "number": ("e p f complex dividend", "q lo divisor", "hi"),
    "formula": ("e p f curve price first", "q lo second", "hi"),
    "vector": ("e f u", "v targets", "w"),
    "matrix": ("A M design", "", ""),
}


def form_of(task: Task, given: Sequence[Expr], letter: str, lost: int | None) -> str:
    """The first that takes just these values, with them put in. Raises Unworkable."""
    if task.name == "eigenvalues":
        forms = [r"\operatorname{eig}#A"]
    elif task.method in ("", "solve") and "#e" not in task.forms:
        forms = list(task.forms)
    else:  # its result is only tested, or depends on a unit
        forms = []
    slots = _slots(task, given, letter, lost)
    for form in forms:
        names = _SLOT.findall(form)
        if slots.keys() >= {*names} and len({n for one in names for n in slots[one][1]}) == len(
            given
        ):
            return _SLOT.sub(lambda slot: f" {slots[slot[1]][0]} ", form)
    problem = f"the task `{task.name}` cannot be worked out from what is given"
    if "#freedom" in "".join(forms) and lost is None:
        raise Unworkable(f"{problem}; write `[sample {task.name}]` or `[population {task.name}]`")
    if "#x" in "".join(forms) and "x" not in slots:
        raise Unworkable(f"{problem}; name its variable, as in `[{task.name} x]`")
    raise Unworkable(f"{problem}; write its result in a plain `\\val`, which is then checked")


def _slots(
    task: Task, given: Sequence[Expr], letter: str, lost: int | None
) -> dict[str, tuple[str, Sequence[int]]]:
    """The TeX of each, and which of the values it uses."""
    slots: dict[str, tuple[str, Sequence[int]]] = {}
    for place, value in enumerate(given[:3]):
        if value.is_Matrix:
            kind, tex = "matrix" if min(value.shape) > 1 else "vector", exact_tex(value)
        else:
            kind, tex = "number" if value.is_number else "formula", _enclosed(value)
        slots |= dict.fromkeys(_PLACES[kind][place].split(), (tex, [place]))
        if kind == "vector" and not place:  # a field, whose rates are taken one by one
            slots["f"] = f"({', '.join(map(exact_tex, value))})", [place]
        if kind == "vector" and len(value) == 2:
            slots |= {"uvw"[place] + "AB"[n]: (_enclosed(value[n]), [place]) for n in (0, 1)}
    if task.fresh:
        slots["t"] = task.fresh.split()[0], []
    axes = sorted(map(exact_tex, given[0].free_symbols), key=lambda one: (one not in "xyz", one))
    if x := letter or ("x" if "x" in axes or not axes else "" if axes[1:] else axes[0]):
        slots["x"] = x, []
        for point in (one for one in given[1:2] if not one.is_Matrix or len(one) == len(axes)):
            pairs = zip(axes, point, strict=True) if point.is_Matrix else [(x, point)]
            slots["at"] = ", ".join(f"{axis} = {exact_tex(one)}" for axis, one in pairs), [1]
            slots["approach"] = rf"{x} \to {exact_tex(point)}", [1]
    if axes[1:] and not given[0].is_Matrix:
        rates = ", ".join(rf"\frac{{\partial}}{{\partial {x}}}{slots['f'][0]}" for x in axes)
        slots |= {"gradientList": (rates, [0]), "gradient": (f"({rates})", [0])}
    slots["xs"] = f"({', '.join(axes)})", []
    data = list(given[0] if "u" in slots and not given[1:] else given)
    if data[1:] and all(one.is_number and not one.is_Matrix for one in data):
        listed, mean = ", ".join(map(exact_tex, data)), sum(data) / len(data)
        of_data = {
            "data": listed,
            "mean": exact_tex(mean),
            "median": rf"\operatorname{{median}}({listed})",
            "squares": exact_tex(sum((one - mean) ** 2 for one in data)),
        }
        of_data |= {} if lost is None else {"freedom": str(len(data) - lost)}
        slots |= {name: (tex, range(len(given))) for name, tex in of_data.items()}
    return slots


def _enclosed(value: Expr) -> str:
    return rf"\left({exact_tex(value)}\right)"
