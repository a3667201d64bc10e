"""Picks the photos worth sharing, and copies albums out of the library."""
