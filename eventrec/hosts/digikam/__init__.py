"""Installing for digiKam, and keeping its database up to date. docs/digikam.md has the rules."""
