"""The shapes that a site's map has beside its graph. Lengths are in metres."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import shapely
from shapely.geometry.base import BaseGeometry


@dataclass(frozen=True)
class Layout:
    """What stands on a site, and what covers its ground. Copies of a graph share one.

    Attributes:
        obstacles: Buildings and walls, as one shape. The graph's roads are clear of it.
        terrain: The ground that each terrain covers. A road without that terrain bridges it.
        cell: The side of a cell of a costmap that is fine enough for the site.
    """

    obstacles: BaseGeometry = field(default_factory=shapely.MultiPolygon)
    terrain: Mapping[str, BaseGeometry] = field(default_factory=dict)
    cell: float = 0.5
