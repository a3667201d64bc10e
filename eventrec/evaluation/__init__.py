"""Measures accuracy on labelled albums."""
