"""The choices that settings and the command line offer. Standard library only."""

METHODS = ("blend", "prompts", "graphical", "selection")
DEFAULT_METHOD = "blend"
DEFAULT_THRESHOLD = 0.7
"""The confidence from which a tag is written."""
