"""The base class of results that print one field per line."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True, repr=False)
class Record:
    """A dataclass that prints one field per line. Subclasses must also pass repr=False."""

    def __repr__(self) -> str:
        return "\n".join(f"{name:18}{value}" for name, value in asdict(self).items())
