"""Ward's tree, its gains in inertia, and the map of its clusters."""

from typing import TYPE_CHECKING, Any

import numpy as np

from clustrd_py.arguments import choice, flag, whole_number, whole_numbers
from clustrd_py.errors import ArgumentError
from clustrd_py.plots.labels import MAX_LABELS
from clustrd_py.plots.legends import add_legend, sample
from clustrd_py.plots.maps.analyses import dimension_title
from clustrd_py.plots.maps.clusterings import cluster_scene, plot_map
from clustrd_py.plots.maps.scene import Naming, short_title
from clustrd_py.plots.marks import dots, group_look
from clustrd_py.plots.panels import label_axes, open_panels
from clustrd_py.plots.style import COLOURS, FAINT, GREY, Style, cycled, literal_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from clustrd_py.tandem.trees.partition import TreePartition
    from clustrd_py.tandem.trees.tree import WardTree

_FEWEST_BARS, _MOST_LEAVES, _LONGEST_LABEL = 15, 2000, 24


def plot_partition(
    fit: "TreePartition", axes: Any, what: str, ind_names: Any, max_leaves: int, ax: Any
) -> "Axes":
    """``TreePartition.plot`` explains the arguments."""
    if isinstance(axes, str):
        raise ArgumentError(f"The first argument is axes, as in R. Write choice={axes!r}.")
    what = choice("choice", what, ["map", "tree", "bar"])
    names = list(map(short_title, fit.size.index))
    if what == "tree":
        return plot_tree(fit.tree, fit.arrays.cut.branches + 1, max_leaves, ax, names)
    return _plot_gains(fit, ax) if what == "bar" else _plot_map(fit, axes, ind_names, ax)


def plot_tree(
    tree: "WardTree", cluster: np.ndarray, max_leaves: int, ax: Any, names: list[str] | None = None
) -> "Axes":
    """The last merges. ``cluster`` is a cut of the tree, with a number from 1 for each leaf."""
    from matplotlib.collections import LineCollection

    n, k, linkage = len(cluster), int(cluster.max()), tree.linkage
    shown = min(n, max(whole_number("max_leaves", max_leaves, 2, _MOST_LEAVES), k))
    parts, first_drawn = linkage[:, :2].astype(np.intp), 2 * n - shown
    tips, waiting = [], [2 * n - 2]
    while waiting:
        if (node := waiting.pop()) < first_drawn:
            tips.append(node)
        else:
            waiting += parts[node - n, ::-1].tolist()
    cluster_of = cluster.tolist()
    for left in parts[:, 0]:
        cluster_of.append(cluster_of[left])
    at = {node: (float(x), 0.0) for x, node in enumerate(tips)}
    lines, colours, roots = [], [], {}
    for node in range(first_drawn, 2 * n - 1):
        height = tree.height[node - n]
        at[node] = np.mean([at[part][0] for part in parts[node - n]], dtype=float), height
        for part in parts[node - n]:
            lines.append([at[part], (at[part][0], height), at[node]])
            colours.append(cycled(COLOURS, cluster_of[part] - 1) if part < 2 * n - k else GREY)
            if part < 2 * n - k <= node:
                roots[cluster_of[part] - 1] = at[part]

    style = Style({"ax": ax})
    (ax,) = open_panels(style, size=(min(max(6.8, 0.14 * shown), 40), 5.2))
    ax.add_collection(LineCollection(lines, colors=colours, linewidths=1.3, gid="branches"))
    if 1 < k < n:
        ax.axhline(tree.height[n - k - 1 : n - k + 1].mean(), color=GREY, ls=":", lw=0.9, gid="cut")
    for number, xy in roots.items():
        dots(ax, np.array([xy]), **group_look(number), clip_on=False, zorder=3, gid="root")
    labels = tree.labels
    texts = [str(labels[x]) if x < n else f"({linkage[x - n, 3]:,.0f})" for x in tips]
    texts = [x if len(x) <= _LONGEST_LABEL else f"{x[: _LONGEST_LABEL - 1]}…" for x in texts]
    ax.set_xticks(range(shown), map(literal_text, texts), rotation=90, fontsize=7)
    ax.set(xlim=(-1, shown), ylim=(0, 1.04 * tree.height[-1] or 1))
    label_axes(ax, style, "the size of a branch is in brackets" * (shown < n), "inertia gain")
    add_legend(ax, [sample(name, **group_look(at)) for at, name in enumerate(names or [])])
    return ax


def _plot_gains(fit: "TreePartition", ax: Any) -> "Axes":
    from matplotlib.ticker import MaxNLocator

    k, style = len(fit.size), Style({"ax": ax})
    gains = fit.inert_gain.iloc[: max(_FEWEST_BARS, k + 4)]
    (ax,) = open_panels(style, size=(5.6, 3.6))
    ax.bar(gains.index, gains, color=np.where(gains.index <= k, COLOURS[0], FAINT), gid="gains")
    ax.xaxis.set_major_locator(MaxNLocator(20, integer=True))
    ax.set_xlim(1.4, len(gains) + 1.6)
    label_axes(ax, style, "clusters", "inertia gain", f"The tree is cut into {k} clusters")
    return ax


def _plot_map(fit: "TreePartition", axes: Any, ind_names: Any, ax: Any) -> "Axes":
    d, dims = fit.obscoord.shape[1], whole_numbers("axes", axes)
    dims = [1] if d == 1 and dims == [1, 2] else dims
    if len(dims) > 2 or max(dims) > d:
        raise ArgumentError(f"axes must be one or two dimensions from 1 to {d}, not {axes!r}.")
    values = fit.analysis.decomposition.eigenvalues
    titles = {f"Dim.{x}": dimension_title(x, values[x - 1] / values.sum()) for x in dims}
    rows, centroids = (x[list(titles)].rename(columns=titles) for x in (fit.obscoord, fit.centroid))
    named = len(rows) <= MAX_LABELS if ind_names is None else flag("ind_names", ind_names)
    return plot_map(cluster_scene(fit, rows, centroids, name_rows=named), Naming.of(None), ax)
