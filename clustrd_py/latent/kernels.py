"""The EM algorithm for latent classes.

Starts that reach one maximum differ in their last bits, and those decide which start wins, and so
how the classes are numbered. Every sum and product is therefore taken in poLCA's order.

A ``table`` of parameters is (groups, slots, WIDTH), with the classes in groups of ``WIDTH``. It has
a slot for each level, ones in the slots of missing answers, and the class shares in the last.
"""

import math
import sys

import numpy as np
from numpy.typing import NDArray

from clustrd_py.latent import long_double
from clustrd_py.latent.lanes import WIDTH, first_lane, load, repeated, store
from clustrd_py.rbase.arrays import Flag, Floats
from clustrd_py.rbase.compiled import helper, inlined, kernel

Positions = NDArray[np.uint32]

# Products start from the largest double, which doubles the number of items that they can take.
_SCALE = sys.float_info.max
_LOG_SCALE = math.log(_SCALE)
_LEAST_PRODUCT = 1e-300
# Finite, so that a new row which no class allows goes to those that rule out the fewest answers.
LOG_OF_ZERO = -1e7


@kernel
def expect(
    answers: Positions,
    nclass: int,
    as_r: bool,
    table: Floats,
    logs: Floats,
    posterior: Floats,
    llik: Floats,
) -> bool:
    """Fill in each pattern's posterior and log-likelihood. True if a product underflowed."""
    for group in range(len(table)):
        probs, joint = table[group], posterior[group]
        shares = load(probs, len(probs) - 1)
        for pattern in range(len(answers)):
            product = repeated(_SCALE)
            for item in range(answers.shape[1]):
                product = product * load(probs, answers[pattern, item])
            store(joint, pattern, shares * product)
    underflowed = False
    for pattern in range(len(answers)):
        total, long_total = _over_classes(posterior, pattern, nclass, 1.0)
        if not long_total <= _SCALE:  # a pattern of probability 1, such as no answer at all
            long_total = 2 * _over_classes(posterior, pattern, nclass, 0.5)[1]
            if not as_r:
                total = long_total = _SCALE
        if total >= _LEAST_PRODUCT:
            llik[pattern] = math.log(long_total) - _LOG_SCALE
        else:
            if not underflowed:
                _take_logs(table, logs)
            underflowed = True
            total, llik[pattern] = _joint_from_logs(answers, pattern, logs, posterior)
        for group in range(len(table)):
            store(posterior[group], pattern, load(posterior[group], pattern) / repeated(total))
    return underflowed


@inlined
def _over_classes(joint: Floats, pattern: int, nclass: int, factor: float) -> tuple[float, float]:
    """The sum as C takes it in doubles, and as R takes it in a long double."""
    total, lost = 0.0, 0.0
    for at in range(nclass):
        total, error = long_double.two_sum(total, factor * joint[at // WIDTH, pattern, at % WIDTH])
        lost += error
    return total, total + lost


@helper
def _take_logs(table: Floats, logs: Floats) -> None:
    for group in range(len(table)):
        for slot in range(table.shape[1]):
            for lane in range(WIDTH):
                value = table[group, slot, lane]
                logs[group, slot, lane] = math.log(value) if value > 0 else LOG_OF_ZERO
        for lane in range(WIDTH):
            if table[group, -1, lane] == 0:  # an empty class, or a spare lane
                logs[group, -1, lane] = -math.inf


@helper
def _joint_from_logs(
    answers: Positions, pattern: int, logs: Floats, joint: Floats
) -> tuple[float, float]:
    """Fill in joint probabilities over their largest. Returns their sum, and the log-likelihood."""
    largest, total = -math.inf, 0.0
    for group in range(len(logs)):
        sums = load(logs[group], logs.shape[1] - 1)
        for item in range(answers.shape[1]):
            sums = sums + load(logs[group], answers[pattern, item])
        store(joint[group], pattern, sums)
        for lane in range(WIDTH):
            largest = max(largest, joint[group, pattern, lane])
    for group in range(len(logs)):
        for lane in range(WIDTH):
            joint[group, pattern, lane] = math.exp(joint[group, pattern, lane] - largest)
            total += joint[group, pattern, lane]
    return total, largest + math.log(total)


@helper
def _maximise(
    answers: Positions,
    answered: Positions,
    pattern_of_row: Positions,
    divisors: Positions,
    nclass: int,
    posterior: Floats,
    sums: Floats,
    previous: Floats,
    table: Floats,
) -> bool:
    """Fill in ``table``. Returns whether a class had no weight on an item, which it then keeps."""
    zero, emptied = repeated(0.0), False
    for group in range(len(table)):
        weights, totals = posterior[group], sums[group]
        for slot in range(len(totals)):
            store(totals, slot, zero)
        high, low = zero, zero
        for row in range(len(pattern_of_row)):
            pattern = pattern_of_row[row]
            weight = load(weights, pattern)
            high, low = long_double.add(high, low, weight)
            for item in range(answers.shape[1]):
                slot = answers[pattern, item]
                store(totals, slot, load(totals, slot) + weight)
            for item in range(answered.shape[1]):
                slot = answered[pattern, item]
                store(totals, slot, load(totals, slot) + weight)
        store(table[group], table.shape[1] - 1, long_double.mean(high, low, len(pattern_of_row)))
        for level in range(len(divisors)):
            for lane in range(WIDTH):
                divisor = totals[divisors[level], lane]
                if divisor > 0:
                    table[group, level, lane] = totals[level, lane] / divisor
                else:
                    table[group, level, lane] = previous[group, level, lane]
                    emptied |= group * WIDTH + lane < nclass
    return emptied


@kernel
def climb(
    answers: Positions,
    answered: Positions,
    pattern_of_row: Positions,
    divisors: Positions,
    nclass: int,
    as_r: bool,
    tables: Floats,
    scratch: Floats,
    posterior: Floats,
    llik: Floats,
    maxiter: int,
    tol: float,
    stop: Flag,
) -> tuple[float, float, int, bool, bool]:
    """Iterate from ``tables[0]``. Step i leaves its parameters in ``tables[i % 2]``.

    Returns the log-likelihood, its last gain, the steps, whether a product underflowed, and
    whether a class lost all its weight on an item.
    """
    underflowed = expect(answers, nclass, as_r, tables[0], scratch, posterior, llik)
    value, gain, steps, emptied = -math.inf, math.inf, 0, False
    while steps < maxiter and gain > tol and not stop[0]:
        previous, table = tables[steps % 2], tables[1 - steps % 2]
        steps += 1
        emptied |= _maximise(
            answers, answered, pattern_of_row, divisors, nclass, posterior, scratch, previous, table
        )
        underflowed |= expect(answers, nclass, as_r, table, scratch, posterior, llik)
        high, low = repeated(0.0), repeated(0.0)
        for row in range(len(pattern_of_row)):
            high, low = long_double.add(high, low, repeated(llik[pattern_of_row[row]]))
        reached = math.inf if first_lane(high) == math.inf else first_lane(high + low)
        gain, value = reached - value, reached
    return value, gain, steps, underflowed, emptied
