"""Turns pixels and text into embeddings."""
