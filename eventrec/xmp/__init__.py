"""Reads and edits XMP sidecars."""
