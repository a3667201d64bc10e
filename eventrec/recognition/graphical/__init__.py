"""The method `graphical`: the event that best explains an album's objects and scenes."""
