"""The arguments that caret does not know, and passes on to pls."""

from typing import Any

from clustrd_py.pls.algorithms.methods import METHODS
from clustrd_py.rfiles.fits.caret.read import ALGORITHMS, SavedTrain

# Those of pls's mvr that caret leaves open.
_OF_MVR = ("Y.add", "subset", "na.action", "scale", "center", "validation", "model", "x", "y")


def passed_on(saved: SavedTrain) -> dict[str, Any]:
    """``dots`` under their full names, as R takes any start of a name that fits only one."""
    dots = dict(saved.fields.get("dots") or {})
    of_method = METHODS[ALGORITHMS[saved.method]].options if saved.method in ALGORITHMS else ()
    for arguments in (_OF_MVR, of_method):
        unmatched = [name for name in arguments if name not in dots]
        for given in [x for x in dots if isinstance(x, str) and x not in (*_OF_MVR, *of_method)]:
            if len(full := [name for name in unmatched if name.startswith(given)]) == 1:
                dots[full[0]] = dots.pop(given)
    return dots
