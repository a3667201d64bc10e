"""Where a sidecar of ours would cost the user something. Each reason is one line, the same for every such file."""

from eventrec.metadata.texts import Fields
from eventrec.photos.kinds import Kind, kind_of
from eventrec.xmp.naming import Form, Plan, form_of
from eventrec.xmp.properties import DARKTABLE_LABELS, full_name, has_exif_text, stops_darktable
from eventrec.xmp.seed import Seed

_THROUGH_THE_HOST = "The eventrec panel in your photo manager still tags them."
VIDEO = (
    "Some videos get no sidecar, since digiKam would then no longer show all of their keywords, rating and details. "
    "eventrec's plugin for digiKam still tags them."
)
PHANTOM = (
    "Some photos named like a duplicate, as a_001.jpg is beside a.jpg, get no sidecar, since darktable would import "
    f"it as a version of the other photo. {_THROUGH_THE_HOST}"
)
MANY_REGIONS = (
    "Some photos with ten or more face regions, or as long a list of other structures, get no sidecar, since "
    f"darktable could not save its edits in it. {_THROUGH_THE_HOST}"
)
IMPORT_PRESET = (
    "Some photos get no sidecar while darktable's import is set to apply metadata, since darktable would then drop "
    f"that. {_THROUGH_THE_HOST}"
)


def harm_of(sidecar: str, name: str, plan: Plan, seed: Seed) -> str:
    """Why the photo `name` must not be given this sidecar, or "" if it may."""
    if form_of(sidecar, name) is Form.SHORT:  # darktable reads this one once, adds what it finds, and never writes it
        return ""
    if plan.named_like_duplicate:
        return PHANTOM
    if any(stops_darktable(found[0]) for found in seed.packet.properties.values()):
        return MANY_REGIONS
    return IMPORT_PRESET if plan.hosts.darktable_preset else ""


def stand_in_does_harm(name: str, plan: Plan, seed: Seed) -> bool:
    """Whether a name.xmp in place of name.ext.xmp would cost something, whatever the hosts' settings."""
    # digiKam 7 shows it for the namesakes too, and darktable 4 gives a RAW file Lightroom's colour profile for it.
    if plan.namesakes or kind_of(name) is not Kind.IMAGE:
        return True
    # darktable applies its rating like a key press, so one star toggles, and takes any unknown label for purple.
    rating, label = (seed.packet.text(full_name(each)) for each in ("xmp:Rating", "xmp:Label"))
    return rating == "1" or label not in (None, *DARKTABLE_LABELS)


def may_stand_in(name: str, plan: Plan, seed: Seed, fields: Fields) -> bool:
    """Whether a name.xmp would bring the tag to this machine's hosts at no cost."""
    if stand_in_does_harm(name, plan, seed) or plan.hosts.digikam_skips_short_names:
        return False
    # darktable's preset beats Exif, but not our copy of Exif.
    return not any(has_exif_text(fields, f"dc:{field}") for field in plan.hosts.darktable_preset)
