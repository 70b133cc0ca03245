"""The order in which R sorts text."""

from collections.abc import Iterable


def in_dictionary_order(texts: Iterable[str]) -> list[str]:
    """The texts as R sorts them in a UTF-8 locale: a, A, b, B."""
    import icu

    return sorted(texts, key=icu.Collator.createInstance(icu.Locale.getRoot()).getSortKey)
