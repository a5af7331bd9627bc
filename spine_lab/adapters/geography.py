"""Converts between WGS 84 degrees and a site's metres, east and north of its origin."""

from typing import Any, NamedTuple

import numpy as np
import pymap3d

from spine_lab.engine.errors import InputError

EARTH_RADIUS = 6_371_000.0

MAX_REACH = 100_000.0
"""Metres from the origin. Within this, a length on the site is true to 0.02%."""


class Origin(NamedTuple):
    """The latitude and longitude, in degrees, of a site's (0, 0).

    The site is the plane that touches the ellipsoid there: ROS's east-north-up frame.
    """

    latitude: float
    longitude: float

    def to_site(self, latitude: float, longitude: float) -> tuple[float, float]:
        """Return a place as metres (east, north).

        Raises:
            InputError: It is no place on Earth, or is further than MAX_REACH from the origin.
        """
        ((x, y),) = self.project(np.array([[longitude, latitude]], float)).tolist()
        return x, y

    def to_geographic(self, x: float, y: float) -> tuple[float, float]:
        """Return a point of the site as degrees (latitude, longitude)."""
        ((longitude, latitude),) = self.unproject(np.array([[x, y]], float)).tolist()
        return latitude, longitude

    def project(self, degrees: Any) -> Any:
        """Do as `to_site`, for rows of (longitude, latitude): the order of GeoJSON."""
        demand_degrees(degrees)
        offsets = np.column_stack(pymap3d.geodetic2enu(degrees[:, 1], degrees[:, 0], 0, *self, 0))
        if (is_far := np.linalg.norm(offsets, axis=1) > MAX_REACH).any():
            longitude, latitude = degrees[is_far][0]
            raise InputError(
                f"latitude {latitude:g}, longitude {longitude:g} is over {MAX_REACH / 1000:g} km "
                f"from the site, at latitude {self.latitude:g}, longitude {self.longitude:g}"
            )
        return offsets[:, :2]

    def unproject(self, points: Any) -> Any:
        """Return rows of (x, y) as rows of (longitude, latitude)."""
        x, y = points.T
        ground = -(x * x + y * y) / (2 * EARTH_RADIUS)  # The Earth falls away below the plane.
        latitude, longitude, _ = pymap3d.enu2geodetic(x, y, ground, *self, 0)
        return np.column_stack([longitude, latitude])


def demand_degrees(degrees: Any) -> None:
    """Refuse rows of (longitude, latitude) of which one is no place on Earth."""
    if not (is_valid := (np.abs(degrees) <= (180, 90)).all(axis=1)).all():
        longitude, latitude = degrees[~is_valid][0]
        raise InputError(
            f"latitude {latitude:.10g}, longitude {longitude:.10g} is no place: "
            "a latitude is from -90 to 90, and a longitude from -180 to 180"
        )
