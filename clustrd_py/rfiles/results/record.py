"""The attribute that makes an R object one of our results."""

from functools import cached_property
from importlib.metadata import version
from typing import Any

from clustrd_py.columns import quote_some
from clustrd_py.errors import ArgumentTypeError, DataError, warn
from clustrd_py.rbase.recursion import Steps
from clustrd_py.rbase.syntax import Embedded
from clustrd_py.rfiles.convert import Converter
from clustrd_py.rfiles.limits import Budget
from clustrd_py.rfiles.nodes import NULL, Node, integers, strings
from clustrd_py.rfiles.objects import attach, attributes
from clustrd_py.rfiles.results.facts import FactReader, FactWriter
from clustrd_py.rfiles.results.kinds import kind_of
from clustrd_py.rfiles.results.parts import FACTS, RECORD, VECTORS, LongVectors, checksum, parts_of
from clustrd_py.rfiles.results.views import fields_in_list
from clustrd_py.rfiles.writing.values import Values

FORMAT_VERSION = 1


def saved_result(value: Any) -> Node | None:
    """The R object of a result, with its record. None for any other value."""
    if (node := _view(value)) is None:
        return None
    vectors = LongVectors(node)
    facts = FactWriter(vectors, _VALUES).node(value)
    parts = parts_of(node) | {FACTS: facts, VECTORS: vectors.others}
    checksums = strings(map(checksum, parts.values()))
    checksums.attributes["names"] = strings(parts)
    record = {
        "version": integers(FORMAT_VERSION),
        "written_by": strings([version("clustrd-py")]),
        "checksums": checksums,
        "facts": facts,
        "vectors": vectors.others,
    }
    # An environment, which R prints as one line.
    home = Node("environment", (Node("environment", "R_EmptyEnv"), record))
    return Node(node.type, node.value, node.attributes | {RECORD: home})


def view_of(result: Any) -> Node:
    """What R sees of a result."""
    return _VALUES.node(result)


def _view(value: Any) -> Node | None:
    if kind := kind_of(value):
        return (kind.view or fields_in_list)(value, _VALUES)
    if type(value).__name__ == "CaretModel":
        raise ArgumentTypeError("a model of caret cannot be written. Keep the file that R saved.")
    return None


_VALUES = Values(_view, renames_rows=True)


class Record(Embedded):
    """The record of an object in a file. It must be made before the object's values are used."""

    def __init__(self, node: Node, budget: Budget) -> None:
        self._contents = node.attributes[RECORD].value[1]
        self.version = int(self._contents["version"].value.item())
        self.written_by = str(self._contents["written_by"].value[0])[:20]
        self.parts, self._budget = parts_of(node), budget
        # What R has changed or removed since, and what it has added.
        self.changed: list[str] = []
        self.added: list[str] = []
        if self.version <= FORMAT_VERSION:
            parts, sums = self._all_parts(), self._contents["checksums"].by_name()
            self.changed = [x for x in sums if x not in parts or checksum(parts[x]) != sums[x]]
            self.added = [name for name in parts if name not in sums]

    def _all_parts(self) -> dict[str, Node]:
        return self.parts | {FACTS: self._contents["facts"], VECTORS: self._contents["vectors"]}

    def require_known_version(self) -> None:
        if self.version > FORMAT_VERSION:
            raise DataError(
                f"clustrd-py {self.written_by} wrote it in format version {self.version}, and this "
                f"release reads up to version {FORMAT_VERSION}. Upgrade clustrd-py, or pass "
                "fits=False to read it as R's list."
            )

    @cached_property
    def result(self) -> Any:
        """The result that was written, provided that nothing of it has ``changed``."""
        self.require_known_version()
        return FactReader(self._all_parts(), self._budget).value(self._contents["facts"])

    @property
    def edits(self) -> str:
        names = [name.replace("@", "attribute ") for name in (*self.changed, *self.added)]
        return quote_some(names) if names else ""

    def __repr__(self) -> str:
        return f"<written by clustrd-py {self.written_by}>"


def record_of(value: Any) -> Record | None:
    """That of an object which was read with ``fits=False``."""
    record = attributes(value).get(RECORD)
    return record if isinstance(record, Record) else None


class ResultConverter(Converter):
    """With ``restore``, gives our results back. Otherwise their records become attributes."""

    def __init__(self, budget: Budget, *, restore: bool) -> None:
        super().__init__(budget)
        self._restore = restore

    def value(self, node: Node) -> Steps:
        return self._with_record(node) if RECORD in node.attributes else super().value(node)

    def _with_record(self, node: Node) -> Steps:
        record = Record(node, self._budget)
        if self._restore and not record.edits:
            return record.result
        if self._restore:
            warn(
                f"A result that clustrd-py wrote has been edited since, in {record.edits}. It is "
                "read as if R had made it, without its seed and settings."
            )
        others = {name: item for name, item in node.attributes.items() if name != RECORD}
        others |= {} if self._restore else {RECORD: NULL}  # so that a list can hold attributes
        value = yield super().value(Node(node.type, node.value, others, node.tags))
        if not self._restore:
            attach(value, attributes(value) | {RECORD: record})
        return value
