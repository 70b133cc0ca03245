"""Where a label can stand. All lengths are in points, from the lower left corner of a panel."""

import numpy as np

_ANGLES = np.radians(np.arange(0, 360, 15))
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_GAPS = np.array([1.5, 4, 8, 13, 19, 26, 34, 44, 56, 72, 92, 118])
# A label further than this from its mark is joined to it by a line.
_LINE_FROM = 5
_NEAR = 60
# The detour that is worth making to avoid a line, a crossing of two lines, or covering a dot.
_COST_OF_LINE, _COST_OF_CROSSING, _COST_OF_COVERING = 6, 25, 30


class Room:
    """The free room in a panel, which shrinks with each label that takes some."""

    def __init__(self, size: np.ndarray, marks: np.ndarray, cloud: np.ndarray) -> None:
        """``marks`` are never covered, and have the columns x, y and radius.

        ``cloud`` is covered as little as can be, and has x, y and a weight from 0 to 1.
        """
        self._size, self._marks = size, marks
        self._boxes = np.empty((0, 4))
        self._lines = np.empty((0, 2, 2))
        edges = [np.arange(side + 1) for side in np.ceil(size)]
        counts = np.histogram2d(cloud[:, 0], cloud[:, 1], edges, weights=cloud[:, 2])[0]
        self._totals = np.pad(counts.cumsum(axis=0).cumsum(axis=1), (1, 0))

    def reserve(self, box: np.ndarray) -> None:
        """Keep labels out of a box, which is left, bottom, right and top."""
        self._boxes = np.vstack([self._boxes, box])

    def take(
        self, xy: np.ndarray, radius: float, size: np.ndarray, insist: bool
    ) -> tuple[np.ndarray, np.ndarray | None] | None:
        """The centre of the best place for a label, and where a line to it ends if it needs one.

        To ``insist`` is to look further, and as a last resort to let a line pass through a label.
        """
        gaps = np.repeat(_GAPS if insist else _GAPS[_GAPS < _NEAR], len(_DIRECTIONS))
        directions = np.resize(_DIRECTIONS, (len(gaps), 2))
        ends = xy + directions * (radius + gaps[:, None])
        # The label turns a corner or the middle of a side to its mark.
        sides = np.clip(2.5 * directions, -1, 1)
        centres = ends + sides * size / 2
        boxes = np.hstack([centres - size / 2, centres + size / 2])

        others = self._marks[np.hypot(*(self._marks[:, :2] - xy).T) > 1e-6]
        clearance = (_distances(boxes, others[:, :2]) - others[:, 2]).min(axis=1, initial=np.inf)
        lined = (gaps > _LINE_FROM) | (clearance < gaps + 2)  # or it could be another mark's
        lines = np.stack([np.broadcast_to(xy, ends.shape), ends], axis=1)
        free = (
            (boxes[:, :2] >= 1).all(axis=1)
            & (boxes[:, 2:] <= self._size - 1).all(axis=1)
            & (clearance > 0.5)
            & (_distances(boxes, xy[None])[:, 0] > radius)
            & ~_overlap(boxes, self._boxes).any(axis=1)
        )
        pierced = _pierce(self._lines, boxes).sum(axis=0) + _pierce(lines, self._boxes).sum(axis=1)
        free &= pierced <= (pierced[free].min() if insist and free.any() else 0)
        if not free.any():
            return None
        costs = (
            gaps
            + _COST_OF_LINE * lined
            + _COST_OF_CROSSING * _cross(lines, self._lines).sum(axis=1)
            + _COST_OF_COVERING * self._covered(boxes)
            + 2 * _COST_OF_LINE * (clearance < gaps.clip(max=_LINE_FROM))
            + np.abs(directions.prod(axis=1))  # beside or above reads better than aslant
        )
        best = np.where(free, costs, np.inf).argmin()
        self.reserve(boxes[best])
        if not lined[best]:
            return centres[best], None
        self._lines = np.vstack([self._lines, lines[[best]]])
        return centres[best], ends[best]

    def _covered(self, boxes: np.ndarray) -> np.ndarray:
        limits = np.tile(np.subtract(self._totals.shape, 1), 2)
        left, bottom, right, top = np.add(boxes, [-2, -2, 3, 3]).astype(int).clip(0, limits).T
        sums = self._totals
        return sums[right, top] - sums[left, top] - sums[right, bottom] + sums[left, bottom]


def _distances(boxes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """From each box to each point."""
    outside = np.maximum(boxes[:, None, :2] - points, points - boxes[:, None, 2:]).clip(0)
    return np.hypot(outside[..., 0], outside[..., 1])


def _overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    return ((boxes[:, None, :2] < others[:, 2:]) & (others[:, :2] < boxes[:, None, 2:])).all(axis=2)


def _pierce(lines: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Whether each line passes through each box."""
    starts, steps = lines[:, None, 0], lines[:, None, 1] - lines[:, None, 0]
    steps = np.where(steps == 0, 1e-12, steps)
    low, high = (boxes[:, :2] - starts) / steps, (boxes[:, 2:] - starts) / steps
    enters, leaves = np.minimum(low, high).max(axis=2), np.maximum(low, high).min(axis=2)
    return enters.clip(min=0) < leaves.clip(max=1)


def _cross(lines: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Whether each line crosses each of the others: both have an end on each side of the other."""

    def straddled(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        along = (first[:, 1] - first[:, 0])[:, None, None]
        to_ends = second - first[:, None, None, 0]
        return (along[..., 0] * to_ends[..., 1] - along[..., 1] * to_ends[..., 0]).prod(axis=2) < 0

    return straddled(lines, others) & straddled(others, lines).T
