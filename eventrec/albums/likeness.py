"""Judges by their content whether two sets of photos show one occasion."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eventrec.arrays import Floats

Look = Callable[[Sequence[int]], "Floats"]
