"""Finds the picture data and the metadata in each file format, reading as few bytes as it can and decoding none."""
