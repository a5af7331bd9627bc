"""What robots learn of a site, as the changes that keep the copies of its graph in sync."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from spine_lab.adapters.layout import Point


class Seen(BaseModel, frozen=True):
    """A region or an object was observed. An object is connected to its nearest region."""

    change: Literal["seen"] = "seen"
    kind: Literal["region", "object"]
    name: str
    label: str
    coords: Point
    confidence: float = 1.0
    observer: str = ""
    """Names the detector that tracks it, if any. One that has restarted has a new name."""
    terrain: tuple[str, ...] = ()
    """Of a region that a robot has reached without leaving the terrain that it needs."""


class Joined(BaseModel, frozen=True):
    """An off-road connection between two regions was found."""

    change: Literal["joined"] = "joined"
    one: str
    other: str


class Closed(BaseModel, frozen=True):
    """A road is closed, by an OBSTACLE or by a terrain."""

    change: Literal["closed"] = "closed"
    one: str
    other: str
    reason: str


class Noted(BaseModel, frozen=True):
    """The result of inspecting an object. A `text` of None means that it is not there."""

    change: Literal["noted"] = "noted"
    name: str
    text: str | None


class Moved(BaseModel, frozen=True):
    """A robot has put an object down in a new place."""

    change: Literal["moved"] = "moved"
    name: str
    coords: Point


Change = Annotated[Seen | Joined | Closed | Noted | Moved, Field(discriminator="change")]
