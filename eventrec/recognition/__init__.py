"""Names an album's event from its embeddings."""
