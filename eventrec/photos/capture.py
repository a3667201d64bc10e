"""When, where and with what a photo was taken."""

from typing import NamedTuple


class Capture(NamedTuple):
    """What the file says about its making. None is unknown."""

    taken: float | None = None
    """What the camera's clock showed, in seconds since 1970 as if that clock ran on UTC."""
    utc_offset: int | None = None
    """Seconds by which that clock was ahead of UTC."""
    latitude: float | None = None
    longitude: float | None = None
    camera: str = ""

    def completed_by(self, other: "Capture") -> "Capture":
        """Take what is missing from `other`. A time keeps its own offset, a latitude its own longitude."""
        clock = self if self.taken is not None else other
        place = self if self.latitude is not None else other
        offset = other.utc_offset if clock.utc_offset is None and clock.taken == other.taken else clock.utc_offset
        return Capture(clock.taken, offset, place.latitude, place.longitude, self.camera or other.camera)

    def undated(self) -> "Capture":
        return self._replace(taken=None, utc_offset=None)


def camera_name(make: str, model: str) -> str:
    return model if model.lower().startswith(make.lower().partition(" ")[0]) else f"{make} {model}".strip()


def located_at(latitude: float | None, longitude: float | None) -> Capture:
    """A capture at this place, unless it is off the globe or the 0, 0 of a receiver without a fix."""
    if latitude is None or longitude is None or latitude == longitude == 0:
        return Capture()
    on_globe = abs(latitude) <= 90 and abs(longitude) <= 180
    return Capture(latitude=latitude, longitude=longitude) if on_globe else Capture()
