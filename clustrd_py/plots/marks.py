"""Points and arrows."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.errors import ArgumentError
from clustrd_py.plots.legends import add_legend
from clustrd_py.plots.panels import figure_of
from clustrd_py.plots.style import COLOURS, FAINT, GREY, MARKERS, Style, cycled, literal_text
from clustrd_py.rbase.factors import factor

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# Beyond this many points a vector file holds them as an image.
_MOST_AS_VECTORS = 5000
_MOST_GROUPS = len(COLOURS) * len(MARKERS)


def marker_style(count: int, size: float = 5.0) -> dict[str, Any]:
    """The marker style for ``count`` points: smaller and fainter for more, so density shows."""
    thinning = min(1.0, (200 / max(count, 1)) ** 0.2)
    return {
        "markersize": size * thinning,
        "alpha": 0.85 * thinning,
        "markeredgewidth": 0,
        "rasterized": count > _MOST_AS_VECTORS,
    }


def group_look(position: int) -> dict[str, Any]:
    """The colour and marker of a group, counted from 0. Groups differ in both."""
    return {"color": cycled(COLOURS, position), "marker": cycled(MARKERS, position)}


def class_positions(values: pd.Series | pd.Categorical) -> dict[str, int]:
    """The position of each class among the looks, which holds whichever classes are present.

    That is its place among the levels, used or not. A small whole number is its own place,
    so that cluster 3 looks the same as a number, a text or a level.
    """
    levels = factor(values).levels
    if set(levels) <= set(map(str, range(_MOST_GROUPS))):
        return {level: int(level) - 1 for level in levels}
    return {level: at for at, level in enumerate(levels)}


def are_measurements(values: pd.Series) -> bool:
    """Numbers are, unless they are a few whole ones. R's files hold codes as floats."""
    if values.dtype.kind not in "iuf":
        return False
    distinct = values.dropna().unique()
    return len(distinct) > 12 or not all(float(x).is_integer() for x in distinct)


def jitter(count: int) -> np.ndarray:
    """Offsets that cover -0.5 to 0.5 evenly, by the golden ratio, so no random stream is used."""
    return (np.arange(count) * (5**0.5 - 1) / 2 + 0.5) % 1 - 0.5


def dots(ax: "Axes", xy: np.ndarray, **look: Any) -> "Line2D":
    """Draw a marker at each row of ``xy``."""
    # Markers of a line are stamped, which is several times quicker than a scatter.
    look.setdefault("linestyle", "none")
    return ax.plot(xy[:, 0], xy[:, 1], **look)[0]


def styled_points(ax: "Axes", xy: np.ndarray, style: Style, *, key: bool = True) -> list["Line2D"]:
    """Points under the caller's options, and a line for each group if ``col`` holds groups.

    The axes need their titles first, as the legend goes beneath them.
    """
    if np.size(style.get("pch")) > 1:
        raise ArgumentError("pch must be one marker. For a shape to each group, pass them as col.")
    look = style.series(0, "p")
    look |= marker_style(len(xy), look["markersize"] * 1.2) | {"gid": "points"}
    if look["marker"] in ("x", "+"):
        del look["markeredgewidth"]
    if np.ndim(style.get("col")) == 0:
        dots(ax, xy, **look)
        return []
    values = pd.Series(style.get("col"))
    if are_measurements(values):
        _shaded(ax, xy, values, look, key)
        return []
    return _grouped(ax, xy, values, look, style.legend_place if key else None)


def _shaded(ax: "Axes", xy: np.ndarray, values: pd.Series, look: dict[str, Any], key: bool) -> None:
    from matplotlib import colormaps

    shaded = ax.scatter(
        xy[:, 0],
        xy[:, 1],
        look["markersize"] ** 2,
        values.to_numpy(float, na_value=np.nan),
        cmap=colormaps["viridis"].with_extremes(bad=FAINT),
        plotnonfinite=True,
        linewidths=0,
        **{name: look[name] for name in ("marker", "rasterized", "gid")},
    )
    if key:
        figure_of(ax).colorbar(shaded, ax=ax, label=literal_text(values.name or ""), shrink=0.8)


def _grouped(
    ax: "Axes", xy: np.ndarray, values: pd.Series, look: dict[str, Any], place: str | None
) -> list["Line2D"]:
    from matplotlib.colors import CSS4_COLORS, is_color_like

    groups = factor(values).drop_unused()
    if len(groups.levels) > _MOST_GROUPS:
        raise ArgumentError(
            f"col has {len(groups.levels):,} groups, and {_MOST_GROUPS} can be told apart. "
            "Merge some, or pass numbers."
        )
    # matplotlib also takes "0", "b" and "C1" for colours, but here they are names of groups.
    are_colours = all(
        level in CSS4_COLORS or (level.startswith(("#", "tab:")) and is_color_like(level))
        for level in groups.levels
    )
    handles, positions = [], class_positions(values)
    for code, level in enumerate(groups.levels):
        own = {"color": level} if are_colours else group_look(positions[level])
        handles.append(
            dots(ax, xy[groups.codes == code], **(look | own), label=literal_text(level))
        )
    gaps = groups.codes < 0
    unknown = [dots(ax, xy[gaps], **(look | {"color": GREY}), label="NA")] if gaps.any() else []
    if not are_colours:
        # A search for the best place would go through all the points.
        place = "upper right" if place == "best" and look["rasterized"] else place
        title = None if values.name is None else literal_text(values.name)
        add_legend(ax, handles + unknown, place, title=title)
    return handles


def arrows(ax: "Axes", tips: np.ndarray, colour: str) -> None:
    """Draw an arrow from the origin to each of ``tips``."""
    origins = np.zeros(len(tips))
    ax.quiver(
        origins, origins, tips[:, 0], tips[:, 1],
        angles="xy", scale_units="xy", scale=1, units="inches", width=0.013, headwidth=5,
        headlength=7, headaxislength=6, color=colour, alpha=0.8 if len(tips) < 50 else 0.3,
        gid="arrows", zorder=2.5,
    )  # fmt: skip
    ax.update_datalim(tips)
    ax.autoscale_view()


def stretch(small: np.ndarray, large: np.ndarray) -> float:
    """The factor that lets one set of coordinates reach nearly as far as another."""
    reach, wanted = (float(np.nanmax(np.abs(xy), initial=0)) for xy in (small, large))
    return 0.8 * wanted / reach if reach > 0 and wanted > 0 else 1.0


def second_scale(ax: "Axes", by: float, title: str, colour: str, *, right: bool = True) -> None:
    """Axes on top and on the right, on which stretched coordinates read in their own units."""
    functions: Any = (lambda value: value / by, lambda value: value * by)
    top = ax.secondary_xaxis("top", functions=functions)
    top.set_xlabel(title, color=colour, fontsize="small")
    for axis in [top, *([ax.secondary_yaxis("right", functions=functions)] if right else [])]:
        axis.tick_params(colors=colour, labelsize="small")
        axis.spines[:].set_color(colour)


def circles(ax: "Axes", radii: list[float]) -> None:
    """Draw the circles of a correlation plot, and fit the axes to the unit circle."""
    from matplotlib.patches import Circle

    for radius in radii:
        dashes = "-" if radius == 1 else ":"
        ax.add_patch(Circle((0, 0), radius, fill=False, color=GREY, lw=0.8, linestyle=dashes))
    ticks = [-1, -0.5, 0, 0.5, 1]
    ax.set(xticks=ticks, yticks=ticks, xlim=(-1.1, 1.1), ylim=(-1.1, 1.1))
