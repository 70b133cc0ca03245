"""How tightly R's operators bind, for both the parser and the deparser."""

# From the loosest to the tightest, as in ?Syntax. "%%" stands for every %name%.
_ORDER = (
    "=", "<- <<-", "~", "| ||", "& &&", "!", "== != < > <= >=", "+ -", "* /", "%%", ":", "sign",
    "^", "$ @", ":: :::",
)  # fmt: skip
RANK = {name: rank for rank, names in enumerate(_ORDER, 1) for name in names.split()}
PREFIX_RANK = {"-": RANK["sign"], "+": RANK["sign"], "!": RANK["!"], "~": RANK["~"]}
GROUPED_FROM_RIGHT = frozenset({"=", "<-", "<<-", "^"})


def infix_rank(name: str) -> int | None:
    """The rank of an operator that stands between two operands, and None for any other name."""
    if name.startswith("%") and name.endswith("%") and name.count("%") == 2 and "\n" not in name:
        return RANK["%%"]
    return None if name in ("!", "sign") else RANK.get(name)
