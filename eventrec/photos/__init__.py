"""Finds photo files, reads their dates and places, and decodes them small."""
