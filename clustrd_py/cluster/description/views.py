"""A description for reading: its strongest lines, rounded, as text and as HTML."""

from dataclasses import dataclass
from html import escape
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrd_py.cluster.description.comparisons import is_significant
from clustrd_py.cluster.description.variables import date_of
from clustrd_py.cluster.results.text import Block, cluster_title
from clustrd_py.columns import plural
from clustrd_py.display import Summary
from clustrd_py.rbase.arrays import Floats

if TYPE_CHECKING:
    from clustrd_py.cluster.description.segments import Description

# The blue and the vermilion of the plots. Under black text, they are at most this opaque.
HIGHER, LOWER, DEEPEST = "#0072B2", "#D55E00", 0.6
_MOST_LINES, _MOST_LEVELS, _MOST_MARKS, _MOST_NOTES = 40, 10, 6, 10


@dataclass(frozen=True)
class Excerpt:
    """The lines of the profile for the most strongly linked variables."""

    lines: pd.DataFrame  # variable, level, strength, and whether the line opens its variable
    cells: list[list[str]]  # for each segment, and then overall
    effects: Floats  # zero where the difference does not mark the segment
    omitted: str  # a sentence on the lines that are not shown, if there are any

    @classmethod
    def of(cls, description: "Description", most: int) -> "Excerpt":
        features, numbers = description.arrays.features, description.arrays.numbers
        strengths = description.links["strength"]
        peaks = np.nan_to_num(np.abs(numbers["v_test"])).max(axis=1)
        lines_of, shown = features.groupby("variable").indices, list[int]()
        for variable in strengths.index:
            own = lines_of[variable]
            own = own[np.argsort(-peaks[own], kind="stable")[: min(_MOST_LEVELS, most)]]
            if len(shown) + len(own) > most:
                break
            shown += sorted(own)
        lines = features.iloc[shown].reset_index(drop=True)
        lines["level"] = lines["level"].fillna(lines["statistic"].replace("mean year", "mean"))
        lines["strength"] = strengths[lines["variable"]].to_numpy()
        lines["opens"] = ~lines["variable"].duplicated()
        cells = [_cells(description, at) for at in shown]
        effects = _marking_effects(description)[shown]
        rest = len(features) - len(shown)
        omitted = f"These are {len(shown)} of {len(features):,} lines, from the strongest links."
        return cls(lines, cells, effects, omitted if rest else "")

    @property
    def depths(self) -> Floats:
        """The opacity of each cell's colour, which is deepest from one standard deviation on."""
        return np.where(self.effects != 0, np.clip(np.abs(self.effects), 0.1, 1) * DEEPEST, 0)


def _marking_effects(description: "Description") -> Floats:
    numbers = description.arrays.numbers
    marked = is_significant(numbers["p_value"], description.proba)
    return np.where(marked, np.nan_to_num(numbers["effect"]), 0)


def _cells(description: "Description", line: int) -> list[str]:
    numbers, statistic = description.arrays.numbers, description.arrays.features["statistic"][line]
    return _written([*numbers["value"][line], numbers["overall"][line, 0]], statistic)


def _written(values: list[float], statistic: str) -> list[str]:
    """Values of one variable, with as many digits as it takes to compare them."""
    known = [value for value in values if not np.isnan(value)] or [0.0]
    size, spread = max(map(abs, known)), max(known) - min(known)
    # Three digits of the largest value, or the first of the differences if that takes more.
    step = min(size / 100, spread if spread > 1e-9 * size else np.inf) or 1.0

    def one(value: float) -> str:
        if statistic == "percent":
            return "<1%" if 0 < value < 0.5 else ">99%" if 99.5 <= value < 100 else f"{value:.0f}%"
        if statistic == "mean year":
            return str(date_of(value))[: 16 if 0 < spread < 0.01 else 10]
        if size >= 1e12 or step < 1e-8:
            return f"{value:.4g}"
        return f"{value:z,.{max(0, -int(np.floor(np.log10(step))))}f}"

    return ["" if np.isnan(value) else one(value) for value in values]


def strongest_marks(description: "Description", most: int) -> list[list[tuple[str, str, float]]]:
    """For each segment: what marks it, its value against the overall one, and the effect."""
    features, effects = description.arrays.features, _marking_effects(description)
    # Of two levels, the one that is rarer than usual says nothing new.
    is_pair = features.groupby("variable")["statistic"].transform("size").to_numpy() == 2
    effects[is_pair[:, None] & (effects < 0)] = 0
    sizes = np.where(effects != 0, np.abs(description.arrays.numbers["v_test"]), 0).round(9)

    def mark(line: int, segment: int) -> tuple[str, str, float]:
        (variable, level, statistic), cells = features.iloc[line], _cells(description, line)
        name = f"{variable}: {level}" if statistic == "percent" else variable
        unit = " days" if statistic == "mean days" else ""
        return name, f"{cells[segment]} vs {cells[-1]}{unit}", effects[line, segment]

    return [
        [mark(line, segment) for line in np.argsort(-size, kind="stable")[:most] if size[line]]
        for segment, size in enumerate(sizes.T)
    ]


def headings(description: "Description") -> list[tuple[str, str]]:
    """The title and the share of each segment, and then of the whole."""
    percent = description.size["percent"]
    shares = _written([*percent, 100], "percent")
    return list(zip([*map(cluster_title, percent.index), "Overall"], shares, strict=True))


def as_text(description: "Description") -> Summary:
    excerpt = Excerpt.of(description, _MOST_LINES)
    titles, shares = zip(*headings(description), strict=True)
    signs = np.select([excerpt.effects > 0, excerpt.effects < 0], [" +", " -"], "  ")
    rows = [[*(f"{share}  " for share in shares[:-1]), shares[-1], ""]]
    names = ["Share of rows"]
    for at, line in enumerate(excerpt.lines.itertuples()):
        *cells, overall = excerpt.cells[at]
        rows.append([*map(str.__add__, cells, map(str, signs[at])), overall, _strength(line)])
        plain = line.statistic != "percent" and line.level == "mean"
        names.append(clipped(line.variable) + ("" if plain else f": {clipped(line.level)}"))
    # Names above the columns would make the table wrap, so the numbers stand for them.
    numbers = [f"{at}  " for at in range(1, len(titles))]
    keys = [f"{at} {title}" for at, title in enumerate(titles[:-1], 1)]
    is_named = isinstance(description.size.index[0], str)
    blocks: list[Block] = [
        _opening(description),
        *(map(_item, keys) if is_named else []),
        "",
        pd.DataFrame(rows, names, [*numbers, "Overall", "Link"]),
        "\n" + fill(_key(description, excerpt, "+ and - mark"), 80),
    ]
    for title, portrait in zip(titles, _portraits(description), strict=False):
        blocks.append(f"\n{title}")
        blocks += [_item(f"{label}: {content}") for label, content in portrait.items() if content]
    if notes := _left_out(description):
        blocks += ["\nLeft out:", *map(_item, notes)]
    return Summary((*blocks, "\nTables: profile, table, marks, v_test, links, typical, size"))


def as_html(description: "Description") -> str:
    excerpt, heads = Excerpt.of(description, 2 * _MOST_LINES), headings(description)
    head = "".join(f"<th>{escape(title)}<br>{escape(share)}</th>" for title, share in heads)
    rows = [f"<tr><th></th><th></th>{head}<th>Link</th></tr>"]
    depths = excerpt.depths
    for at, line in enumerate(excerpt.lines.itertuples()):
        *cells, overall = map(escape, excerpt.cells[at])
        shaded = "".join(map(_shaded, cells, excerpt.effects[at], depths[at]))
        rule = "; border-top: 1px solid #8886" if line.opens else ""
        rows.append(
            f'<tr style="background: none{rule}">{_left(line.variable if line.opens else "", "th")}'
            f"{_left(line.level)}{shaded}<td>{overall}</td><td>{_strength(line)}</td></tr>"
        )
    portraits = _portraits(description)
    sketches = ["".join(_left(label, "th") for label in ["", *portraits[0]])] + [
        _left(title, "th") + "".join(map(_left, portrait.values()))
        for (title, _), portrait in zip(heads, portraits, strict=False)
    ]
    notes = "".join(f"<li>{escape(note)}</li>" for note in _left_out(description))
    return (
        f"<div><p>{escape(_opening(description))}</p>"
        f'<table style="border-collapse: collapse; text-align: right">{"".join(rows)}</table>'
        f"<p><small>{escape(_key(description, excerpt, 'Arrows and colours mark'))}</small></p>"
        f"<table>{''.join(f'<tr>{cells}</tr>' for cells in sketches)}</table>"
        f"{notes and f'<p>Left out:</p><ul>{notes}</ul>'}</div>"
    )


def clipped(text: Any, width: int = 32) -> str:
    """On one line. The middle gives way, as the items of a questionnaire often begin alike."""
    text = " ".join(str(text).split())
    return text if len(text) <= width else f"{text[: width // 2 - 2]}...{text[1 - width // 2 :]}"


def _left(text: Any, tag: str = "td") -> str:
    return f'<{tag} style="text-align: left">{escape(str(text))}</{tag}>'


def _shaded(cell: str, effect: float, depth: float) -> str:
    if not effect:
        return f"<td>{cell}</td>"
    colour, arrow = (HIGHER, "&#9650;") if effect > 0 else (LOWER, "&#9660;")
    return f'<td style="background: {colour}{round(255 * depth):02X}">{arrow}&nbsp;{cell}</td>'


def _item(text: str) -> str:
    return fill(text, 80, initial_indent="  ", subsequent_indent="    ", break_on_hyphens=False)


def _strength(line: Any) -> str:
    return f"{line.strength:.2f}" if line.opens and not np.isnan(line.strength) else ""


def _opening(description: "Description") -> str:
    size, count = description.size, len(description.links)
    weighted = " weighted" if description.arrays.is_weighted else ""
    return (
        f"{len(size)} segments of {size['rows'].sum():,}{weighted} rows, described by {count:,} "
        f"{plural('variable', count)}."
    )


def _key(description: "Description", excerpt: Excerpt, marks: str) -> str:
    circular = (
        "The fit's own variables differ by construction, so their p-values only rank them."
        if description.links["in_fit"].any()
        else ""
    )
    key = (
        f"{marks} a value above or below the overall one, with p <= {description.proba:g}. Link "
        "is the strength of a variable's link to the segments, from 0 to 1."
    )
    return " ".join(filter(None, [key, excerpt.omitted, circular]))


def _portraits(description: "Description") -> list[dict[str, str]]:
    typical = description.arrays.typical.index
    portraits = []
    for segment, marks in zip(
        description.size.index, strongest_marks(description, _MOST_MARKS), strict=True
    ):
        more = [f"{name} ({values})" for name, values, effect in marks if effect > 0]
        less = [f"{name} ({values})" for name, values, effect in marks if effect < 0]
        rows = [str(row) for cluster, row in typical if cluster == segment]
        portraits.append(
            {
                "Higher": ", ".join(more) if marks else "nothing",
                "Lower": ", ".join(less) if marks else "nothing",
                "Typical rows": ", ".join(rows[:_MOST_MARKS]),
            }
        )
    return portraits


def _left_out(description: "Description") -> list[str]:
    notes = [f"{name}: {reason}" for name, reason in description.left_out.items()]
    rest = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + ([f"{rest:,} more are in .left_out."] if rest > 0 else [])
