"""Where a sidecar of ours would cost the user something. Each reason is one line, the same for every such file."""

from eventrec.photos.kinds import Kind, kind_of
from eventrec.xmp.naming import Form, Plan, form_of
from eventrec.xmp.properties import stops_darktable
from eventrec.xmp.seed import Seed

_THROUGH_THE_HOST = "The eventrec panel in your photo manager still tags them."
VIDEO = (
    "Videos get no sidecar, since digiKam would no longer show their size, duration, keywords and rating. "
    "The eventrec panel in digiKam still tags them."
)
PHANTOM = (
    "Photos named like a.jpg's duplicate, such as a_001.jpg, get no sidecar, since darktable would import it as a "
    f"version of the other photo. {_THROUGH_THE_HOST}"
)
MANY_REGIONS = (
    "Photos with ten or more face regions, or as long a list of other structures, get no sidecar, since darktable "
    f"could not save its edits in it. {_THROUGH_THE_HOST}"
)
IMPORT_TAGS = (
    "Photos get no sidecar while darktable is set to apply tags at import, since it would drop those. "
    f"{_THROUGH_THE_HOST}"
)


def harm_of(sidecar: str, name: str, plan: Plan, seed: Seed) -> str:
    """Why the file `name` must not be given this sidecar, or "" if it may."""
    if kind_of(name) is Kind.VIDEO:
        return VIDEO
    if form_of(sidecar, name) is Form.SHORT:  # darktable reads this one once, adds what it finds, and never writes it
        return ""
    if plan.named_like_duplicate:
        return PHANTOM
    if any(stops_darktable(found[0]) for found in seed.packet.properties.values()):
        return MANY_REGIONS
    return IMPORT_TAGS if plan.hosts.darktable_applies_tags else ""
