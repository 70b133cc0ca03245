"""R's answer to one call, whether it was just given or was recorded."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from parity.calls.family import Function
from parity.comparing.fields import Fields, fingerprint, matches


@dataclass(frozen=True)
class Answer:
    """Either ``fields`` or the message of R's ``error``. ``versions`` names what answered."""

    versions: Mapping[str, str]
    fields: Fields = field(default_factory=dict)
    error: str | None = None
    hashed: tuple[str, ...] = ()  # fields that stand as their fingerprint
    withheld: tuple[str, ...] = ()  # fields that R gave, and that may not be stored

    def for_storage(self, function: Function, *, example: bool = False) -> "Answer":
        """Without timings and code, with echoes as hashes, and with no example data."""
        fields = {k: v for k, v in self.fields.items() if not matches(k, function.not_compared)}
        hashed = tuple(name for name in fields if matches(name, function.echoed))
        fields |= {name: fingerprint(fields[name]) for name in hashed}
        public = (*function.publishable, *function.echoed) if example else "*"
        withheld = tuple(name for name in fields if not matches(name, public))
        fields = {name: array for name, array in fields.items() if name not in withheld}
        return replace(self, fields=fields, hashed=hashed, withheld=withheld)
