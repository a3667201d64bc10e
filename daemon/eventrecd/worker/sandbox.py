"""The process that opens the user's files, so that a decoder that crashes or hangs takes nothing else with it."""

import resource
import traceback
from collections.abc import Callable
from typing import Any

from eventrec.errors import EventrecError
from eventrecd.children import Failure, connection_to_parent


def attempt(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return function(*arguments)
    except EventrecError as error:
        return Failure(str(error))
    except Exception as error:  # one odd file must not end the job
        traceback.print_exc()
        return Failure(f"eventrec failed on this file ({type(error).__name__}). Please report this, with the log.")


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold the photo
    parent = connection_to_parent()
    try:
        while True:
            function, calls = parent.recv()
            parent.send([attempt(function, arguments) for arguments in calls])
    except (EOFError, ConnectionError):
        pass


if __name__ == "__main__":
    main()
