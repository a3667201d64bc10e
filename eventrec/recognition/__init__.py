"""Names an album's event from its embeddings. `recogniser` is the way in."""
