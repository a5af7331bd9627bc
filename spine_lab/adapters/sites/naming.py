"""Names a site's nodes, so that a mission can speak of them."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from spine_lab.adapters.graph import MAP_NAME

MAX_LENGTH = 120


@functools.lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """Return `st_anns_hall` for St. Ann's Hall."""
    text = re.sub("['\u2019]", "", unicodedata.normalize("NFC", name[:MAX_LENGTH]).lower())
    kept = (c if c.isalnum() or unicodedata.category(c).startswith("M") else " " for c in text)
    return "_".join("".join(kept).split())


def map_name(name: str) -> dict[str, str]:
    """Return the extras that keep a name as the map writes it."""
    return {MAP_NAME: unicodedata.normalize("NFC", name[:MAX_LENGTH])} if slug(name) else {}


class Namer:
    """Hands out each name once. A feature keeps its own name, unless several have it."""

    def __init__(self, own_names: Iterable[str]) -> None:
        self._own, self._counts = Counter(own_names), Counter[str]()

    def own(self, name: str) -> str:
        """Return the node's name for a named feature."""
        stem = slug(name)
        return stem if stem and self._own[stem] == 1 else self.numbered(stem or "place")

    def numbered(self, stem: str) -> str:
        """Return the next of `stem_1`, `stem_2` and so on that is no feature's own name."""
        self._counts[stem] += 1
        while (name := f"{stem}_{self._counts[stem]}") in self._own:
            self._counts[stem] += 1
        return name
