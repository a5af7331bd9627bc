"""A map's features, and what their tags mean to a robot. The tags are OpenStreetMap's."""

import functools
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from shapely.geometry.base import BaseGeometry

Role = Literal[
    "road", "closed road", "obstacle", "terrain", "geofence", "place", "object", "gate", "unused"
]

ROUGH_SURFACES = {kind: kind for kind in ("mud", "sand", "snow", "ice", "rock", "scree")} | {
    "beach": "sand",
    "dune": "sand",
    "wetland": "mud",
    "glacier": "ice",
    "bare_rock": "rock",
    "stepping_stones": "rock",
}
"""By `surface` or `natural`, the terrain. Firm ground, such as gravel or grass, has none."""

WATERWAY_WIDTHS = {"river": 10.0, "canal": 7.0, "stream": 2.0, "ditch": 1.0, "drain": 1.0}
"""Metres, for a waterway that is drawn as a line and states no `width`."""

_NO_ROADS = {
    *("motorway", "motorway_link", "trunk", "trunk_link", "raceway", "busway", "bus_guideway"),
    *("construction", "proposed", "planned", "abandoned", "razed", "no", "via_ferrata"),
    *("corridor", "elevator", "services", "rest_area"),
}
_WALLS = {"fence", "wall", "hedge", "retaining_wall", "city_wall", "guard_rail", "jersey_barrier"}
_OBJECTS = {
    "amenity": {"bench", "waste_basket", "fountain", "drinking_water", "post_box", "telephone"},
    "emergency": {"fire_hydrant", "defibrillator", "life_ring"},
    "highway": {"street_lamp"},
    "historic": {"memorial", "monument"},
    "leisure": {"picnic_table"},
    "man_made": {"flagpole", "manhole", "mast", "street_cabinet", "utility_pole", "water_well"},
    "natural": {"tree"},
    "power": {"generator", "pole", "transformer"},
    "tourism": {"artwork"},
}
_PLACE_KEYS = ("amenity", "shop", "tourism", "leisure", "office", "place", "craft", "healthcare")
_OTHER_LINE_KEYS = (
    *("railway", "power", "boundary", "route", "aerialway", "aeroway", "natural", "man_made"),
    *("barrier", "landuse", "leisure", "amenity", "indoor", "waterway"),
)
_KINDS: dict[str, Role] = {
    **dict.fromkeys(("road", "path", "street", "footpath", "walkway", "stairs", "steps"), "road"),
    **dict.fromkeys(("building", "obstacle", "wall", "fence"), "obstacle"),
    **dict.fromkeys(("water", "lake", "pond", "river"), "terrain"),
    **dict.fromkeys(("region", "place"), "place"),
    "object": "object",
    "geofence": "geofence",
    "trail": "unused",
}


@functools.cache
def _kinds_of_layer(name: str) -> list[str]:
    """List the kinds that a layer's name has. `WaterBodies` is water, and `Waterloo` is not."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()
    words = words.replace("geo fence", "geofence")
    return re.findall(r"building|obstacle|geofence|\bwater(?=(?:s|ways?|bod\w+)?\b)", words)


class Feature(NamedTuple):
    """A point, a line or a polygon, with its tags. Their keys are in lower case.

    `is_osm` says that it comes from OpenStreetMap, where ways join only at a node that they share,
    and a way with no tags is no road. `layer` is the name of its GeoJSON file or collection.
    """

    shape: BaseGeometry
    tags: Mapping[str, str]
    is_osm: bool = False
    layer: str = ""

    def tag(self, key: str) -> str:
        """Return a tag in lower case, or "" if it is absent or denied."""
        value = self.tags.get(key, "").strip().lower()
        return "" if value in ("no", "false", "0") else value

    @property
    def name(self) -> str:
        """The name that people use, if it has one."""
        return self.tags.get("name", "").strip()

    @property
    def kind(self) -> str:
        """What a hand-made feature says that it is, or else what its layer's name says."""
        if self.is_osm:
            return ""
        words = [*map(self.tag, ("kind", "type", "category", "class"))]
        if self.shape.area and not self.tag("building"):
            words += _kinds_of_layer(self.layer)
        elif "geofence" in _kinds_of_layer(self.layer) and self.shape.is_ring:
            words.append("geofence")
        return next(filter(_KINDS.__contains__, words), "")

    @property
    def label(self) -> str:
        """The class of object that it is, such as `bench`, or ""."""
        known = (self.tag(key) for key, labels in _OBJECTS.items() if self.tag(key) in labels)
        return next(known, "") or self.tag("label")

    @property
    def is_noded(self) -> bool:
        """Whether it is an edge of a network, which meets others only at points that they share."""
        return self.is_osm or {"from", "to", "length"} <= self.tags.keys()

    @property
    def is_pier(self) -> bool:
        """Whether boats can lie at it."""
        return self.tag("man_made") in ("pier", "quay") or self.tag("leisure") == "slipway"

    @property
    def is_grade_separated(self) -> bool:
        """Whether it passes over or under what it crosses."""
        return any(map(self.tag, ("bridge", "tunnel")))

    @property
    def terrain(self) -> list[str]:
        """The terrains of a road or an area."""
        if "terrain" in self.tags:
            return sorted(filter(None, re.split(r"\s*[,;]\s*", self.tag("terrain"))))
        is_water = (
            self.tag("natural") in ("water", "bay", "coastline")
            or self.tag("waterway") in (*WATERWAY_WIDTHS, "riverbank", "dock")
            or self.tag("landuse") in ("reservoir", "basin")
            or self.tag("leisure") == "swimming_pool"
            or _KINDS.get(self.kind) == "terrain"
        )
        kinds = {ROUGH_SURFACES.get(self.tag(key)) for key in ("surface", "natural")}
        if is_water or self.tag("ford"):
            kinds.add("water")
        if {self.tag("highway"), self.kind} & {"steps", "stairs"}:
            kinds.add("stairs")
        return sorted(filter(None, kinds))

    def role(self, private: bool) -> Role:
        """Return what it is on a site. `private` says whether robots may use private ways.

        A `gate` is one that they cannot pass.
        """
        if "water" in self.terrain and (self.kind == "region" or (self.kind and self.is_noded)):
            return "unused"  # An exported graph's ways on water are made anew from its areas.
        if self.shape.geom_type == "Point":
            return self._role_of_point(private)
        is_area, highway = bool(self.shape.area), self.tag("highway")
        if highway or self.is_pier:
            is_out = highway in _NO_ROADS or self.tag("indoor") or self._is_forbidden(private)
            return "closed road" if is_out else "road"
        if self.kind and self.kind != "object":
            return _KINDS[self.kind]
        if self.tag("location") == "underground" or (self.tag("tunnel") and self.tag("waterway")):
            return "unused"
        if is_area and self.tag("building") not in ("", "roof", "carport", "bridge"):
            return "obstacle"
        if self.terrain and (is_area or self.tag("waterway") in WATERWAY_WIDTHS):
            return "terrain"
        if self.tag("barrier") in _WALLS:
            return "obstacle"
        if is_area:
            return "place" if self.name and not self.tag("boundary") else "unused"
        if self.is_osm or any(map(self.tag, _OTHER_LINE_KEYS)):
            return "unused"
        return "closed road" if self._is_forbidden(private) else "road"

    def _role_of_point(self, private: bool) -> Role:
        if self.tag("barrier") and (self._is_forbidden(private) or self.tag("locked")):
            return "gate"
        if self.label or self.kind == "object":
            return "object"
        if not self.name:
            return "unused"
        is_place = self.is_osm or self.kind or any(map(self.tag, (*_PLACE_KEYS, "building")))
        return "place" if is_place else "object"

    def _is_forbidden(self, private: bool) -> bool:
        """A robot goes where a pedestrian may, so `foot` overrides `access`."""
        access = (self.tags.get("foot") or self.tags.get("access", "")).lower()
        return access == "no" or (access == "private" and not private)
