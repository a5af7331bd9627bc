"""Reads a latitude and a longitude as people write them, and finds the place on a site."""

import math
import re
import unicodedata

from spine_lab.adapters.graph import Point, SemanticGraph
from spine_lab.engine.errors import InputError

MAX_OFF_MAP = 5000.0
"""Metres. A place that is further from every region is taken for a slip of the hand."""

NO_ORIGIN = (
    "this map has no geographic origin; add the latitude and longitude of its (0, 0) to its file, "
    "as `geographic_origin: {latitude: 39.9522, longitude: -75.1932}`; or give metres, "
    "with two decimals at most"
)

_NUMBER, _PART = r"[-+]?\d{1,3}(?:\.\d+)?", r"\d\d?(?:\.\d+)?"
# Unicode's compatibility form has `o` for the ordinal sign that people take for a degree sign.
_DEGREE, _MINUTE = r"\s?(?:°|[od](?![a-z]{2})|deg(?:rees)?)", r"\s?(?:['\u2032]|m(?![a-z]{2}))"
_SECOND = r"\s?(?:[\"\u201d]|['\u2032]{2}|(?<=\d)s(?=\s?[nsew]\b))"
_MARKED = rf"{_NUMBER}{_DEGREE}(?:\s?{_PART}(?:{_MINUTE}(?:\s?{_PART}(?:{_SECOND})?)?)?)?"
_ANGLE = rf"(?:{_MARKED}|\d{{1,3}}(?:[ :]\d\d?)?[ :]{_PART}|{_NUMBER})"
_NS, _EW = r"(?:north|south|[ns])(?![a-z])", r"(?:east|west|[ew])(?![a-z])"
_LAT, _LON = r"lat(?:itude)?\.?\s?[:=]?\s?", r"(?:longitude|long?|lng)\.?\s?[:=]?\s?"
_AND = r"(?:\s?[,;/]\s{0,3}|\s{1,3}(?:and\s)?)"
_NORTHING, _EASTING = rf"{_ANGLE}(?:\s?{_NS})?", rf"{_ANGLE}(?:\s?{_EW})?"
_FINE = r"[-+]?(?:1[0-7]\d|\d\d?)\.\d{4,}"

_FORMS = (
    rf"{_LAT}(?P<lat>{_NORTHING}){_AND}{_LON}(?P<lon>{_EASTING})",
    rf"{_LON}(?P<lon>{_EASTING}){_AND}{_LAT}(?P<lat>{_NORTHING})",
    rf"(?P<lat>{_ANGLE}\s?{_NS}){_AND}?(?P<lon>{_ANGLE}\s?{_EW})",
    rf"(?P<lon>{_ANGLE}\s?{_EW}){_AND}?(?P<lat>{_ANGLE}\s?{_NS})",
    rf"(?P<lat>{_NS}\s?{_ANGLE}){_AND}(?P<lon>{_EW}\s?{_ANGLE})",
    rf"(?P<lat>{_MARKED}){_AND}(?P<lon>{_MARKED})",
    rf"(?:geo|gps|lat(?:itude)?\W{{0,3}}(?:and\s)?lon\w{{0,6}})\W{{0,3}}?(?:coord\w{{0,7}}\W{{1,3}}?)?"
    rf"(?P<lat>{_NUMBER}){_AND}(?P<lon>{_NUMBER})",
    rf"(?P<lat>{_FINE}){_AND}(?P<lon>{_FINE})",
)
_PATTERNS = [re.compile(rf"[(\[]?\s*(?:{form})\s*[)\]]?", re.IGNORECASE) for form in _FORMS]

DEGREES = rf"(?<![\w.+-])(?:{re.sub(r'[?]P<l..>', '?:', '|'.join(_FORMS))})(?!\d)"
"""Matches each of those forms in a longer text, in lower case."""


def read_degrees(text: str) -> tuple[float, float] | None:
    """Return the latitude and the longitude that a text gives, or None if it is something else.

    Two bare numbers count if each has four decimals: nobody gives metres that finely.
    """
    plain = unicodedata.normalize("NFKC", text[:200]).replace("\u2212", "-").replace("\u2019", "'")
    found = next(filter(None, (pattern.fullmatch(plain.strip()) for pattern in _PATTERNS)), None)
    return (_angle(found["lat"]), _angle(found["lon"])) if found else None


def _angle(text: str) -> float:
    degrees, *parts = map(float, re.findall(r"\d+(?:\.\d+)?", text))
    if any(part >= 60 for part in parts) or (parts and degrees % 1):
        raise InputError(
            f"{text!r} is no angle: write whole degrees, and minutes and seconds under 60"
        )
    is_negative = "-" in text or re.search(
        r"(?i)^[sw]|(?:[sw]|south|west)$", text.lower().removesuffix("degrees")
    )
    size = degrees + sum(part / 60**n for n, part in enumerate(parts, start=1))
    return -size if is_negative else size


def format_degrees(latitude: float, longitude: float) -> str:
    """Return a place as `39.952200 N, 75.193200 W`, which is good to 0.1 m."""
    north, east = "NS"[latitude < 0], "EW"[longitude < 0]
    return f"{abs(latitude):.6f} {north}, {abs(longitude):.6f} {east}"


def locate(place: str | Point, graph: SemanticGraph, reach: float = MAX_OFF_MAP) -> str | Point:
    """Return a place in degrees as (x, y), and a name or a point in metres as it is.

    A bare pair of numbers is in degrees if it is the site's own latitude and longitude.

    Raises:
        InputError: The map has no origin, or the place is over `reach` metres off the map.
    """
    if isinstance(place, str):
        degrees = None if place in graph else read_degrees(place)
    else:
        is_fine = any(round(value, 1) != value for value in place)
        degrees = (
            place if is_fine and (_is_near(place, graph) or _is_near(place[::-1], graph)) else None
        )
    if not degrees:
        return place
    written = place if isinstance(place, str) else "{}, {}".format(*place)
    if not graph.origin:
        raise InputError(f'"{written}" looks like a latitude and a longitude, and {NO_ORIGIN}')
    if _is_near(degrees[::-1], graph) and not _is_near(degrees, graph):
        raise InputError(f'"{written}" has the longitude first; give the latitude first')
    x, y = graph.to_site(*degrees)
    if (away := math.dist((x, y), graph[graph.nearest_region((x, y))]["coords"])) > reach:
        raise InputError(f'"{written}" is {away / 1000:.1f} km from the nearest region of the map')
    return round(x, 2), round(y, 2)


def _is_near(degrees: Point, graph: SemanticGraph) -> bool:
    return graph.origin is not None and math.dist(degrees, graph.origin) < 0.1
