"""What `eventrec doctor` checks about the hosts."""

from eventrec.hosts import darktable, digikam
from eventrec.hosts.digikam_settings import Settings


def host_checks() -> list[tuple[bool, str, str]]:
    """(ok, what was checked, how to fix it), for the hosts that are present."""
    checks = []
    for host in darktable.installations():
        checks.append((darktable.is_current(host), f"darktable plugin in {host.settings}", f"{darktable.INSTALL}."))
        if host.flatpak:
            allowed = not darktable.lacks_permission(host)
            checks.append((allowed, "darktable's Flatpak may run eventrec", darktable.permission_advice(host)))
    for host in digikam.installations():
        if not host.flatpak:
            checks.append((digikam.is_current(), "digiKam's “Open With” entry", f"{digikam.INSTALL}."))
        if host.flatpak or not digikam.system_copy():
            settings = Settings(host.settings)
            fix = digikam.WRITE_SIDECARS if settings.writes_only_photos else f"{digikam.INSTALL} with digiKam closed."
            working = settings.reads_sidecars and not settings.writes_only_photos
            names = ", named name.xmp as digiKam is set to" if settings.uses_short_names else ""
            checks.append((working, f"digiKam's use of sidecars ({host.settings}){names}", fix))
    return checks
