"""The mortal process that does all the work: files → albums → embeddings → verdicts → sidecars."""
