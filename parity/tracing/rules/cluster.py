"""What the calls of cluster need: k-means for the gap statistic, and distances from a file."""

from dataclasses import replace

from parity.calls.steps import Step
from parity.comparing.values import Array, Value
from parity.tracing.draft import CannotRepeat, Draft, Given, NothingToCompare
from parity.tracing.inputs import Inputs


def amend(draft: Draft, inputs: Inputs) -> None:
    given = draft.arguments
    if draft.function.name == "clusGap":
        given.pop("verbose", None)
        method, algorithm = given.pop("FUNcluster", None), given.pop("algorithm", None)
        if not method or method.value != "kmeans":
            raise CannotRepeat("FUNcluster is R code other than kmeans, which the port cannot run.")
        if algorithm and not "Hartigan-Wong".startswith(algorithm.value):
            raise CannotRepeat("The port's k-means is Hartigan and Wong's only.")
    if draft.function.name == "silhouette":
        if isinstance(fit := given["x"].value, dict):
            given["x"] = Given(list(fit.get("clustering", ())))
        if not 1 < len(set(labels := given["x"].value)) < len(labels):
            raise NothingToCompare("With one cluster, or one for each row, R has no widths.")
        for argument in draft.traced.arguments or ():
            if argument.name == "dist":  # too long to spell out in a written script
                given["dist"] = Given(
                    inputs.read(argument.value), argument.variable, argument.value
                )


def as_compared(step: Step, value: Value) -> Value:
    """A silhouette's attributes only say how it was called."""
    return replace(value, attributes={}) if isinstance(value, Array) else value
