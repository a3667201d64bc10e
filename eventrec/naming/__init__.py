"""Names kinds, places, albums and trips. `languages` and `titles` need only the standard library."""
