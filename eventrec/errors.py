"""Failures that a user can act on. Each message names the thing and the next step."""


class EventrecError(Exception):
    """A failure to show to the user as it is, without a traceback."""


class InvalidInput(EventrecError):
    """The request, or a file that the user typed, is wrong."""


class NotFound(EventrecError):
    """The path, album or event does not exist."""


class UnreadablePhoto(EventrecError):
    """This file cannot be used. The message gives the cause and leaves the path to the caller."""


class SidecarError(EventrecError):
    """This sidecar was left as it was. The message gives the cause."""


class Unavailable(EventrecError):
    """The daemon could not be reached, or ended before it had answered."""
