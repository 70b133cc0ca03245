"""R's model frame holds ``log(x)`` and ``msc(NIR)``, while new data hold ``x`` and ``NIR``."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from clustrd_py.errors import ClustrdError
from clustrd_py.pls.formula import functions
from clustrd_py.pls.formula.evaluation import Memory
from clustrd_py.pls.formula.frame import Frame
from clustrd_py.pls.formula.table import Numbers
from clustrd_py.pls.preprocessing import ScatterCorrection, Standardisation, per_column
from clustrd_py.rbase.polynomials import Polynomials
from clustrd_py.rbase.syntax import Call, Expression, Symbol, parse

_LEARN_NOTHING = {*functions.PLAIN, *functions.OPERATORS, "cbind", "[", "("}


def with_code(frame: Frame, learned: Mapping[str, Mapping[str, Any]]) -> Frame:
    """Make new data go through the code that the frame's columns are named after.

    ``learned`` has, for each such name, the arguments that R saved for prediction. Code that
    we cannot run stays a name, so that new data may bring that column ready-made.
    """
    design = frame.design
    old = design.memory
    memory = Memory({}, dict(old.matrices), set(old.factors), dict(old.constants))

    def as_code(variable: Any, value: Any) -> Any:
        if not (isinstance(variable, Symbol) and variable.name in learned):
            return variable
        try:
            node = parse(variable.name)
            if _learns_nothing(node):
                return node
            if not isinstance(node, Call) or not isinstance(value, Numbers):
                return variable
            width = value.values.size // len(value.values)
            transform = _transform(str(node.function), learned[variable.name], width)
        except (ClustrdError, LookupError, TypeError, ValueError):
            return variable
        if not _learns_nothing(source := node.arguments[0]):
            return variable
        if isinstance(source, Symbol) and width > 1 and node.function_name != "poly":
            memory.matrices[source.name] = width, value.columns
        memory.transforms[node] = transform
        return node

    plan = replace(
        design.plan,
        response=as_code(design.plan.response, frame.response),
        variables=tuple(map(as_code, design.plan.variables, frame.values)),
    )
    return replace(frame, design=replace(design, plan=plan, memory=memory))


def _learns_nothing(node: Expression) -> bool:
    """Whether we can run the code, and it learns nothing from the rows."""
    if not isinstance(node, Call):
        return True
    return node.function_name in _LEARN_NOTHING and all(map(_learns_nothing, node.operands))


def _transform(function: str, settings: Mapping[str, Any], width: int) -> functions.Transform:
    """A transform of ``width`` columns from what R saved of it, or else ``LookupError``."""
    if function == "msc":
        return ScatterCorrection(per_column("reference", settings["reference"], width))
    if function in ("scale", "stdize"):
        if not {"center", "scale"} & settings.keys():
            raise LookupError(function)
        center, scale = (
            None if settings.get(name, False) is False else per_column(name, settings[name], width)
            for name in ("center", "scale")
        )
        return Standardisation(center, scale)
    if function != "poly":
        raise LookupError(function)
    if settings.get("raw") is True:
        return functions.Powers(width, None)
    # R keeps the three-term recurrence: a centre for each degree, and the squared lengths.
    centres = per_column("alpha", settings["coefs"]["alpha"], width)
    lengths = np.sqrt(per_column("norm2", settings["coefs"]["norm2"], width + 2))[1:]
    steps, recurrence = lengths[1:] / lengths[:-1], np.zeros((width, width + 1))
    recurrence[:, :-1] = np.diag(centres) + np.diag(steps[:-1], -1)
    recurrence[:, 1:] += np.diag(steps)
    return functions.Powers(width, Polynomials(0.0, 1 / lengths[0], recurrence))
