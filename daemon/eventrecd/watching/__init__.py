"""Notices what changes in the watched folders."""
