"""The base of results that are read one field to a line."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True, repr=False)
class Record:
    """A subclass passes repr=False too."""

    def __repr__(self) -> str:
        return "\n".join(f"{name:18}{value}" for name, value in asdict(self).items())
