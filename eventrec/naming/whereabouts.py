"""Where an album or a trip was. Standard library only, because the daemon imports this."""

from typing import NamedTuple


class NamedPlace(NamedTuple):
    name: str
    """The town. Far from any, the region or else the country."""
    region: str
    country: str
    """In the chosen language. Towns and regions have only the name that GeoNames gives them."""
    country_code: str


class Whereabouts(NamedTuple):
    label: str = ""
    """Empty if no place is known."""
    places: tuple[NamedPlace, ...] = ()
    """Starts with where most of the time was spent."""
    near_home: bool | None = None
    """None if the home is unknown."""
    is_town: bool = False
    """Whether the label is one town, which decides the preposition in most languages."""

    def label_for_tags(self, in_trip: bool) -> str | None:
        """Hosts export tags, so they get a place only if it is known to be away from home."""
        away = in_trip if self.near_home is None else not self.near_home
        return self.label if away and self.label else None
