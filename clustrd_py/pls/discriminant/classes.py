"""From the responses of a regression on indicators to classes, which run along the second axis."""

import numpy as np

from clustrd_py.pls.algorithms.problem import Array, Mask, Rows


def softmax(responses: Array) -> Array:
    """caret's probabilities of the classes."""
    weights = np.exp(responses - responses.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def class_codes(responses: Array) -> Rows:
    """The first class with the largest response, or -1 for a row with gaps."""
    return np.where(np.isnan(responses).any(axis=1), -1, responses.argmax(axis=1))


def wrong_class(responses: Array, indicators: Array) -> Mask:
    return np.asarray(class_codes(responses) != class_codes(indicators))
